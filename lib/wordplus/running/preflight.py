"""What the lessons' parameters say of a job before it runs."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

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
