"""The widgets, each system's first answer, and the commands. Nothing here includes a download."""

import io
from contextlib import redirect_stdout
from functools import partial
from itertools import cycle
from unittest.mock import patch

import matplotlib.pyplot as plt
from timing import process, row

import wordplus as wp
from wordplus.contextual import checkpoints
from wordplus.showing import playground

WORDS = ["ship", "river", "king", "song", "war", "school", "horse", "city", "doctor"]
PAIR = "'The <strong>bank</strong> of the <strong>river</strong> gave way.'"
USAGES = "'A steep <strong>bank</strong>.', 'The <strong>bank</strong> shut.'"
PLAIN_BERT = f"""
from transformers import AutoModel, AutoTokenizer
place = {{place!r}}
AutoModel.from_pretrained(place)(**AutoTokenizer.from_pretrained(place)({PAIR}, return_tensors="pt"))
"""


def drawn(show, *arguments):
    """From a change to its finished picture, without the trip to the browser."""

    def render():
        plt.gcf().savefig(io.BytesIO(), format="png", bbox_inches="tight")
        plt.close("all")

    with patch.object(plt, "show", render), redirect_stdout(io.StringIO()):
        show(*arguments)


def widgets():
    model, bert = wp.load_model("wikipedia-narrow"), wp.Transformer(precision="float32")
    words, betas = cycle(WORDS), cycle([-1, -0.5, 0, 0.5])
    first, second = playground.example("en")
    changes = {
        "neighbours": lambda: drawn(playground.show_neighbours, model, next(words)),
        "map": lambda: drawn(playground.show_map, model, next(betas), " ".join(WORDS)),
        "slider": lambda: drawn(playground.show_mix, model, 0.3, True, True, next(words), "man king woman"),
    }
    for name, change in changes.items():
        yield row(f"widget: {name}", "14,000 words", change)
    yield row("widget: layers", "2 sentences", partial(drawn, playground.show_layers, bert, "en", first, second))


def first_answers(trial):
    for name in ["baseline"] if trial else ["baseline", "light", "small", "pair", "justmasters", "usage"]:
        ours = process(
            "-c", f"import wordplus as wp; wp.system('{name}', 'en').similarity({USAGES if name == 'usage' else PAIR})"
        )
        ours()  # downloads its models
        peer = []
        if name == "baseline":
            place = str(checkpoints.hub.with_config(checkpoints.MULTILINGUAL_BERT))
            peer = ["transformers", process("-c", PLAIN_BERT.format(place=place))]
        yield row(f"start, and `{name}`'s first answer", "1 text", ours, *peer)


def commands(folder, trial):
    wordplus = partial(process, "-m", "wordplus", folder=folder)
    yield row("wordplus --help", "", wordplus("--help"))
    yield row("wordplus cache", "", wordplus("cache"))
    yield row("wordplus init --student", "", wordplus("init", "--student", "class"), warm=False)
    yield row("wordplus run --dry-run", "the quick plan", wordplus("run", "--dry-run"))
    cold = {"WORDPLUS_HOME": str(folder / "home"), "NUMBA_CACHE_DIR": str(folder / "numba")}
    run = ["run", "--jobs", "2", *(["--only", "02"] if trial else [])]
    yield row(
        "wordplus run --jobs 2", "the quick plan, with nothing cached or compiled", wordplus(*run, **cold), warm=False
    )
    yield row("its report alone", "the quick plan", wordplus(*run, "--resume", **cold))
    if not trial:
        yield row(
            "wordplus run own-corpus",
            "0.5M tokens",
            wordplus("run", "own-corpus", "-p", "corpus=sample", **cold),
            warm=False,
        )


def rows(folder, trial):
    yield from widgets()
    yield from first_answers(trial)
    yield from commands(folder, trial)
