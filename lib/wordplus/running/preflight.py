"""What the lessons' parameters say of a job before it runs: whether they make sense, and its rough cost."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any, NamedTuple

from wordplus.errors import require_choice
from wordplus.static.model import BUNDLED, BUNDLED_MODELS, VIEWS
from wordplus.static.opening import READING
from wordplus.static.settings import DEFAULT_PRESET, TRAINERS, Settings
from wordplus.storage import files
from wordplus.text import corpus

TAG = "wordplus-parameters"  # on a parameters cell whose names mean what they do in the lessons

_TRAINING = [field.name for field in fields(Settings)]
_OPTIONS = [*_TRAINING, *READING, "preset", "trainer", "workers"]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _merged(values: dict[str, Any]) -> dict[str, Any]:
    return values | (values["settings"] if isinstance(values.get("settings"), dict) else {})


def _settings(values: dict[str, Any], tokens: float = 0) -> Settings:
    merged = _merged(values)
    chosen = {name: merged[name] for name in _TRAINING if name in merged}
    return Settings.for_size(tokens, merged.get("preset") or DEFAULT_PRESET, chosen)


def check(values: dict[str, Any], is_lesson: bool = False) -> None:
    """Refuse what would fail later. In a notebook without `TAG`, only a corpus and its training are recognised."""
    if values.get("corpus"):
        _settings(values)
        _tokens(values)
    if is_lesson:
        _check_training(values)
        _check_scoring(values)


def _check_training(values: dict[str, Any]) -> None:
    for name in values.get("settings") or {}:
        require_choice("setting", name, _OPTIONS)
    merged = _merged(values)
    require_choice("trainer", merged.get("trainer") or "auto", TRAINERS)
    if values.get("corpus"):
        # A tokeniser of the user's own is left to the kernel, which looks for modules in the working folder.
        reading = {name: merged[name] for name in READING if merged.get(name) is not None}
        if ":" in str(reading.get("tokenizer")):
            del reading["tokenizer"]
        corpus.Corpus(values["corpus"], **reading)
    elif values.get("model", BUNDLED) not in BUNDLED_MODELS:
        files.existing(values["model"])
    if against := values.get("against"):
        for name in against:
            require_choice("setting in against", name, [*_OPTIONS, "corpus", "seeds"])
        rival = {"corpus": values.get("corpus"), "preset": "paper"} | against
        check(rival)
        _check_training(rival)


def _check_scoring(values: dict[str, Any]) -> None:
    from wordplus.contextual import named_usages
    from wordplus.contextual.pairs import read_pairs
    from wordplus.contextual.usages import read_usages
    from wordplus.scoring import benchmarks

    for name in _texts([values.get("benchmarks"), values.get("benchmark"), values.get("dial_benchmarks")]):
        if name not in benchmarks.NAMES:  # those might start a download
            benchmarks.load(name)
    for name in _texts([values.get("views"), values.get("view")]):
        require_choice("view", name, VIEWS)
    pairs, usages, encoding = values.get("pairs"), values.get("usages"), values.get("encoding", "utf-8")
    if pairs and pairs not in ("examples", "cosimlex") and not pairs.startswith("cosimlex-"):
        read_pairs(pairs, encoding=encoding)
    if usages and usages not in named_usages.NAMES:
        read_usages(usages, encoding=encoding)


def _tokens(values: dict[str, Any]) -> float:
    tokens = sum(map(corpus.rough_tokens, _texts(values.get("corpus"))))
    return float(min(tokens, _merged(values).get("max_tokens") or float("inf")))


class Cost(NamedTuple):
    minutes: float  # on one core, with nothing cached
    memory: float  # GB
    disk: float  # GB


def estimate(values: dict[str, Any]) -> Cost:
    """Within a factor of two or three. The constants are rounded from docs/performance.md."""
    if any("cosimlex" in text or text == "scws" for text in _texts(values)):
        return Cost(8, 6, 2)
    if not values.get("corpus"):
        return Cost(0.3, 2 if "language" in values else 0.5, 0.01)
    tokens, runs = _tokens(values), len(values.get("seeds") or [1])
    settings = _settings(values, tokens)
    kept = 0.75 if settings.sample >= 1e-3 else 0.5 if settings.sample else 1
    pairs = tokens * kept * (settings.window + 1) / (1 if settings.sides == "both" else 2) * settings.epochs
    slowness = {"gensim": 7, "fasttext": 12}.get(values.get("trainer") or "", 1)
    seconds = 2.5e-7 * pairs * slowness * settings.dim / 300 * (settings.negative + 1) / 6
    model = 8e-9 * settings.dim * 22 * tokens**0.5  # Heaps' law for the vocabulary
    return Cost((runs * (seconds + 15) + 5e-7 * tokens) / 60, 0.5 + 4 * model, runs * model + 4e-9 * tokens)
