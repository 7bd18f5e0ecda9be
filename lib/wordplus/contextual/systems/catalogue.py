"""Systems by name, and every row of the JUSTMasters paper's Tables 2 to 6."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from wordplus.contextual.checkpoints import MULTILINGUAL_BERT
from wordplus.contextual.elmo import Elmo
from wordplus.contextual.encoders import Encoder, StaticEncoder
from wordplus.contextual.flair_encoder import Flair
from wordplus.contextual.systems.features import Features
from wordplus.contextual.systems.pair_systems import Ensemble, System
from wordplus.contextual.systems.projection import Projected
from wordplus.contextual.systems.recipes import Recipe
from wordplus.contextual.transformer import Transformer
from wordplus.errors import UnavailableError, require_choice
from wordplus.static.formats.pretrained import pretrained
from wordplus.storage.downloads import LANGUAGES

SYSTEMS = ("baseline", "justmasters", "light", "pair", "small", "usage")
FIRST_WEIGHT, SECOND_WEIGHT = 0.7, 0.65
_LAST_FOUR = (-1, -2, -3, -4)  # what flair joined by default, taking each word's first piece


class Row(NamedTuple):
    name: str
    parts: dict[str, float]
    published: tuple[float | None, float | None]  # the paper's figures for subtasks 1 and 2, for reference


def _row(published: float, *parts: str) -> Row:
    return Row(" + ".join(parts), dict.fromkeys(parts, 1.0), (None, published))


def _justmasters(first: str, second: str, published: tuple[float, float], **more: float) -> Row:
    return Row("JUSTMasters", {first: FIRST_WEIGHT, **more, second: SECOND_WEIGHT}, published)


def _baseline(*published: float) -> Row:
    return Row("baseline", {"baseline": 1}, (published[0], published[1]))


ROWS = {
    "en": [
        _baseline(0.7125, 0.5731),
        _justmasters("BERT large", "RoBERTa", (0.738, 0.725), features=FIRST_WEIGHT),
        Row("BERT large + RoBERTa", {"BERT large": FIRST_WEIGHT, "RoBERTa": SECOND_WEIGHT}, (None, 0.71)),
        _row(0.69, "BERT large"),
        _row(0.56, "RoBERTa"),
        _row(0.42, "ELMo"),
    ],
    "hr": [
        _baseline(0.5872, 0.4024),
        _justmasters("fastText", "fastText subwords", (0.440, 0.443)),
        _row(0.532, "fastText"),
        _row(0.301, "Flair forward", "Flair backward"),
        _row(0.338, "multilingual BERT"),
    ],
    "sl": [
        _baseline(0.6034, 0.5159),
        _justmasters("fastText", "fastText subwords", (0.512, 0.44)),
        _row(0.52, "fastText"),
        _row(0.46, "Flair forward", "fastText"),
        _row(0.52, "multilingual BERT"),
    ],
    "fi": [
        _baseline(0.6712, 0.2894),
        _justmasters("Finnish BERT", "fastText", (0.546, 0.68)),
        _row(0.52, "fastText"),
        _row(0.55, "Flair forward", "fastText"),
        _row(0.58, "Finnish BERT"),
        _row(0.59, "fastText", "Flair forward", "Finnish BERT"),
    ],
}


def _original(part: str, language: str, precision: str, allow_pickle: bool, device: str | None) -> Encoder:
    transformer = partial(Transformer, precision=precision, device=device)
    words = f"fasttext-{'crawl' if language == 'hr' else 'wiki'}-{language}"
    builders: dict[str, Callable[[], Encoder]] = {
        "baseline": lambda: transformer(MULTILINGUAL_BERT, precision="float32"),
        "BERT large": lambda: transformer("google-bert/bert-large-uncased"),
        "RoBERTa": lambda: transformer("FacebookAI/roberta-base", -1, "first"),
        "multilingual BERT": lambda: transformer(MULTILINGUAL_BERT, _LAST_FOUR, "first"),
        "Finnish BERT": lambda: transformer(
            "TurkuNLP/bert-base-finnish-cased-v1", _LAST_FOUR, "first", allow_pickle=allow_pickle
        ),
        "features": Features,
        "ELMo": lambda: Elmo(device=device),
        "fastText": lambda: StaticEncoder(pretrained(words), part),
        "fastText subwords": lambda: StaticEncoder(pretrained(f"fasttext-subword-{language}"), part),
        "Flair forward": lambda: Flair(f"{language}-forward", allow_pickle=allow_pickle, device=device),
        "Flair backward": lambda: Flair(f"{language}-backward", allow_pickle=allow_pickle, device=device),
    }
    encoder = builders[part]()
    if isinstance(encoder, Transformer):
        encoder.network()  # a model can list its configuration and still withhold its weights
    return encoder


def finnish_stand_in(precision: str = "auto", device: str | None = None) -> Transformer:
    return Transformer("FacebookAI/xlm-roberta-base", _LAST_FOUR, "first", precision=precision, device=device)


def _stand_in(part: str, language: str, precision: str, device: str | None) -> tuple[str, Encoder] | None:
    transformer = partial(Transformer, precision=precision, device=device)
    if part.startswith("fastText"):
        return "spaCy's vectors", StaticEncoder(pretrained(f"spacy-{language}"), "spaCy's vectors")
    if part == "Finnish BERT":
        return "XLM-R base", finnish_stand_in(precision, device)
    # ELMo and Flair are shallow language models, so shallow layers take their place.
    if part == "ELMo":
        return "BERT base's layers 0 to 2", transformer("google-bert/bert-base-uncased", (0, 1, 2))
    if part.startswith("Flair"):
        return "cased mBERT's layer 2", transformer("google-bert/bert-base-multilingual-cased", 2)
    return None


def build(
    row: Row,
    language: str,
    *,
    stand_ins: bool = False,
    precision: str = "auto",
    allow_pickle: bool = False,
    device: str | None = None,
) -> Ensemble:
    """A row's system. With `stand_ins`, a part that cannot be had is replaced, and `note` says by what."""
    parts: dict[str, tuple[float, Encoder]] = {}
    replaced = []
    for part, weight in row.parts.items():
        try:
            parts[part] = weight, _original(part, language, precision, allow_pickle, device)
        except UnavailableError:
            if not stand_ins or not (found := _stand_in(part, language, precision, device)):
                raise
            replaced.append(f"{found[0]} for {part}")
            parts.setdefault(found[0], (weight, found[1]))
    note = "; ".join(replaced) + (" (one model, so not an ensemble)" if len(parts) < len(row.parts) else "")
    return Ensemble(list(parts.values()), name=f"stand-in for {row.name}" if note else row.name, note=note)


def system(
    name: str,
    language: str | None = None,
    *,
    stand_ins: bool = False,
    precision: str = "auto",
    allow_pickle: bool = False,
    device: str | None = None,
) -> System | Projected:
    """For one word in two sentences, "usage". For two words in one context, any of these:

    "baseline" (the shared task's), "justmasters" (the paper's), and our own "pair", "small" and "light".
    With no language, "usage" and "pair" take their multilingual models, and "justmasters" is the English one.
    """
    require_choice("system", name, SYSTEMS)
    if name == "usage":
        return Projected(language, precision, device=device)
    if name == "pair":
        return Recipe("english" if language == "en" else "multilingual", language, precision, device=device)
    language = language or "en"
    if name == "baseline":
        return build(ROWS["en"][0], language, device=device)
    if name in ("small", "light"):
        return Recipe(name, language, precision, device=device)
    require_choice("language for JUSTMasters", language, LANGUAGES)
    try:
        return build(
            ROWS[language][1],
            language,
            stand_ins=stand_ins,
            precision=precision,
            allow_pickle=allow_pickle,
            device=device,
        )
    except UnavailableError as error:
        if stand_ins or language == "en":
            raise
        raise UnavailableError(f"{error} Or pass stand_ins=True for a named substitute.") from error
