"""Every documented call beside its best peer, if it has one, on a small input and on a large one."""

import csv
import shutil
import tempfile
import tracemalloc
from functools import partial
from itertools import islice
from pathlib import Path

import calls_in_use
import numpy as np
import pandas as pd
from comparing import held_out_text
from gensim.models import KeyedVectors
from gensim.utils import tokenize
from scipy.stats import bootstrap, spearmanr
from timing import process, row

import wordplus as wp
from wordplus.storage import paths
from wordplus.text import token_ids


def random_model(trial):
    """Real words from text that no tuning saw, most frequent first."""
    ids = token_ids.encode(held_out_text(None, trial))
    order = np.argsort(-ids.counts, kind="stable")[:200_000]
    matrices = np.random.default_rng(0).standard_normal((2, len(order), 300), np.float32) / 5
    return wp.Model([ids.words[number] for number in order], *matrices, counts=ids.counts[order])


def size_of(space):
    return f"{len(space.words):,} words"


def files(large, folder):
    for space in (large.subset(large.words[:1000]), large):
        for name, is_binary in [("binary", True), ("text", False)]:
            path = folder / f"{len(space)}.{'bin' if is_binary else 'vec'}"
            space.save(path)
            theirs = partial(KeyedVectors.load_word2vec_format, path, binary=is_binary)
            yield row(f"load_vectors, {name}", size_of(space), partial(wp.load_vectors, path), "gensim", theirs)
    space = large.subset(large.words[:30_000])
    for name, path in [("binary", folder / "saved.bin"), ("text", folder / "saved.vec")]:

        def save(path=path):
            path.unlink(missing_ok=True)
            space.save(path)

        theirs = partial(space.to_gensim().save_word2vec_format, folder / "theirs", binary=name == "binary")
        yield row(f"save, {name}", size_of(space), save, "gensim", theirs)
    path = folder / "1000.bin"
    ours = process("-c", f"import wordplus as wp; wp.load_vectors('{path}').neighbours('the')")
    loading = f"from gensim.models import KeyedVectors as K; K.load_word2vec_format('{path}', binary=True)"
    yield row(
        "start, load and neighbours", "1,000 words", ours, "gensim", process("-c", f"{loading}.most_similar('the')")
    )


def searches(model):
    for some in (model.head(1000), model):
        space, size = some.view("target"), size_of(some)
        keyed = space.to_gensim()
        a, b, c = space.words[100:103]
        yield row("neighbours", size, partial(space.neighbours, a), "gensim", partial(keyed.most_similar, a))
        yield row(
            "analogy", size, partial(space.analogy, a, b, c), "gensim", partial(keyed.most_similar, [b, c], [a], 5)
        )
    yield row("similarity", size, partial(space.similarity, a, b), "gensim", partial(keyed.similarity, a, b))
    yield row(
        "lookup", "20,000 words", partial(space.lookup, space.words[::10]), "gensim", lambda: keyed[space.words[::10]]
    )
    theirs = partial(keyed.similar_by_vector, model.context[100])
    yield row("Model.neighbours", size, partial(model.neighbours, a, source="context"), "gensim", theirs)


def model2vec_of(space):
    from model2vec import StaticModel  # the `bench` extra
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    tokenizer = Tokenizer(models.WordLevel(dict(space.vocabulary.exact), unk_token=space.words[-1]))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    return StaticModel(space.vectors.copy(), tokenizer, normalize=False, max_length=None)


def passages(trial):
    found = (line for path in sorted(paths.raw("wikipedia", "AD").iterdir()) for line in path.open(encoding="utf-8"))
    return list(islice((line for line in found if len(line) > 60 and line[0] != "<"), 1000 if trial else 50_000))


def embedding(space, texts):
    peer = model2vec_of(space)
    for some in (texts[:1], texts[:100], texts):
        size = f"{len(some):,} passages, {sum(map(len, map(space.tokenizer, some))):,} tokens"
        yield row("embed", size, partial(space.embed, some), "model2vec", partial(peer.encode, some))


def views(model, folder):
    for name in ("sum", "centred sum", "sum-pc", "aligned sum"):
        yield row(f'view("{name}")', size_of(model), partial(model.view, name))
    yield row("weighted", size_of(model), partial(model.weighted, "centred target"))
    yield row("dial", size_of(model), partial(model.dial, -1))
    yield row("Model.save", size_of(model), partial(model.save, folder / "model"))
    yield row("load_model", size_of(model), partial(wp.load_model, folder / "model"))


def scores(model):
    space = model.head(30_000).view("sum")
    keyed, size = space.to_gensim(), size_of(space)

    def scored(space, benchmark):
        return wp.evaluate(space, benchmark).score

    def read_and_scored(path, kind):
        return scored(space, wp.read_benchmark(path, kind))

    for name, file, kind, peer in [
        ("Google", "questions-words.txt", "analogy", keyed.evaluate_word_analogies),
        ("SimLex", "simlex999.txt", "similarity", keyed.evaluate_word_pairs),
    ]:
        path = str(paths.gensim_data(file))
        yield row(
            f"read and evaluate {name}", size, partial(read_and_scored, path, kind), "gensim", partial(peer, path)
        )
    yield row("evaluate, Google", size_of(model), partial(scored, model.view("sum"), "google"))
    yield row("evaluate, STS Benchmark", size, partial(scored, space, "stsb"))
    items = wp.evaluate(space, "men").items.query("scored")

    def by_scipy():
        bootstrap(
            (items["gold"], items["predicted"]),
            lambda *two: spearmanr(*two)[0],
            n_resamples=1000,
            paired=True,
            method="percentile",
        )

    yield row(
        "evaluate, MEN, with its interval",
        size,
        lambda: wp.evaluate(space, "men").interval,
        "scipy's bootstrap",
        by_scipy,
    )
    for some in (model.head(14_000), model):
        ours = partial(wp.compare_views, some, ["google", "men", "stsb"], ["aligned sum"])
        yield row("compare_views, 3 views on 3 benchmarks", size_of(some), ours)
    spaces = [model.head(28_000).view(name) for name in ("target", "sum")]
    for words in (spaces[0].words[:5000], spaces[0].words):
        tracemalloc.start()
        wp.stability(spaces, words)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        yield row("stability", f"{len(words):,} words, in {peak:.0f} MB", partial(wp.stability, spaces, words))


def readers(space, texts, folder):
    words, keyed, path = np.array(space.words[:30_000], object), space.to_gensim(), folder / "table.csv"
    random = np.random.default_rng(0)
    for count in (300, 4 * len(texts)):
        pairs = pd.DataFrame(random.choice(words, (count, 2)))
        pairs.assign(score=random.random(count).round(2)).to_csv(path, index=False, header=False)

        def ours():
            return wp.evaluate(space, wp.read_benchmark(path, "similarity")).score

        theirs = partial(keyed.evaluate_word_pairs, path, delimiter=",")
        yield row("read_benchmark and evaluate", f"{count:,} pairs", ours, "gensim", theirs)
    marked = [f"<strong>Such</strong> <strong>words</strong> {text[:200].strip()}" for text in texts[:20_000]]
    pd.DataFrame({"context1": marked, "context2": marked}).to_csv(path, index=False)
    yield row("read_pairs", f"{len(marked):,} rows", partial(wp.read_pairs, path))
    marked = [text.partition(" ")[2].strip() for text in marked]
    pd.DataFrame({"sentence1": marked, "sentence2": marked}).to_csv(path, index=False)
    yield row("read_usages", f"{len(marked):,} rows", partial(wp.read_usages, path))

    def by_gensim():
        with path.open(encoding="utf-8", newline="") as stream:
            return [list(tokenize(record["text"], lowercase=True)) for record in csv.DictReader(stream)]

    def by_us():
        ids = token_ids.encode(wp.Corpus(path))
        list(ids.passages())
        shutil.rmtree(ids.folder)

    pd.DataFrame({"text": texts}).to_csv(path)
    yield row("Corpus, from CSV to tokens", f"{len(texts):,} passages", by_us, "gensim", by_gensim)


def measure(trial):
    model, texts = random_model(trial), passages(trial)
    with tempfile.TemporaryDirectory() as name:
        folder, space = Path(name), model.view("target")
        parts = [
            files(space, folder),
            searches(model),
            embedding(space, texts),
            scores(model),
            readers(space, texts, folder),
            views(model, folder),
            calls_in_use.rows(folder, trial),
        ]
        return pd.DataFrame([one for part in parts for one in part])
