"""What can be known of a job before it runs: whether its settings make sense, its inputs, and its rough cost."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from wordplus.errors import InputError
from wordplus.static import corpus
from wordplus.static.settings import Settings
from wordplus.storage import files

_NAMED_TOKENS = {"sample": 5e5, "classic": 9e5, "text8": 17e6, "gutenberg": 20e6, "wikipedia": 65e6}
_BENCHMARK_KINDS = ("similarity", "sentences", "analogy", "choice")
_OUTPUTS = ("export", "out", "output")  # parameters that name what a notebook writes, not what it reads


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


@lru_cache(maxsize=100_000)
def _hash(path: Path, changed: int, size: int) -> str:
    return files.sha256(path)


def input_hashes(values: dict[str, Any]) -> list[str]:
    """The content of every file that a parameter names."""
    hashes = []
    for name, text in ((name, text) for name, value in values.items() for text in _texts(value)):
        kind, _, rest = text.partition(":")
        source = rest if kind in _BENCHMARK_KINDS else text
        if source and source not in corpus.NAMES and name not in (*_OUTPUTS, "words"):
            with suppress(InputError, OSError, ValueError):  # most text is not a path
                found = corpus.find_files(source)
                hashes += [_hash(path.resolve(), path.stat().st_ctime_ns, path.stat().st_size) for path in found]
    return hashes


def _settings(values: dict[str, Any]) -> Settings:
    merged = values | (values["settings"] if isinstance(values.get("settings"), dict) else {})
    chosen = {field.name: merged[field.name] for field in fields(Settings) if field.name in merged}
    return Settings.resolve(merged.get("preset") or "paper", **chosen)


def check(values: dict[str, Any]) -> None:
    if values.get("corpus"):
        _settings(values)
        _tokens(values)


def _tokens(values: dict[str, Any]) -> float:
    def of(source: str) -> float:
        return _NAMED_TOKENS.get(source) or sum(path.stat().st_size for path in corpus.find_files(source)) / 6

    return float(min(sum(map(of, _texts(values.get("corpus")))), values.get("max_tokens") or float("inf")))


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
    settings, tokens, runs = _settings(values), _tokens(values), len(values.get("seeds") or [1])
    kept = 0.75 if settings.sample >= 1e-3 else 0.5 if settings.sample else 1
    pairs = tokens * kept * (settings.window + 1) / (1 if settings.sides == "both" else 2) * settings.epochs
    slowness = {"gensim": 7, "fasttext": 12}.get(values.get("trainer") or "", 1)
    seconds = 2.5e-7 * pairs * slowness * settings.dim / 300 * (settings.negative + 1) / 6
    model = 8e-9 * settings.dim * 22 * tokens**0.5  # Heaps' law for the vocabulary
    return Cost((runs * (seconds + 15) + 5e-7 * tokens) / 60, 0.5 + 4 * model, runs * model + 4e-9 * tokens)
