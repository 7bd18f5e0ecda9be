"""Quick checks of a lesson's parameters, which refuse before a run what would fail in the middle of it."""

from collections.abc import Callable, Iterator
from dataclasses import fields
from typing import Any

from wordplus.contextual import hub, named_usages
from wordplus.contextual.pairs import read_pairs
from wordplus.contextual.usages import read_usages
from wordplus.errors import InputError, UnavailableError, require_choice
from wordplus.scoring import benchmarks
from wordplus.static.model import BUNDLED, BUNDLED_MODELS, VIEWS
from wordplus.static.trainers.opening import READING
from wordplus.static.trainers.settings import DEFAULT_PRESET, TRAINERS, Settings
from wordplus.storage import files
from wordplus.text.corpus import NAMES, Corpus
from wordplus.text.corpus_files import Search
from wordplus.text.named_corpora import paths_of

TAG = "wordplus-parameters"  # on a parameters cell whose names mean what they do in the lessons

_TRAINING = [field.name for field in fields(Settings)]
_OPTIONS = [*_TRAINING, *READING, "preset", "trainer", "workers"]


def _check_training(values: dict[str, Any]) -> None:
    given = {name: value for name, value in values.items() if value is not None}
    require_choice("trainer", given.get("trainer", "auto"), TRAINERS)
    Settings.resolve(given.get("preset", DEFAULT_PRESET), **{name: given.get(name) for name in _TRAINING})
    if "corpus" in given:
        if ":" in str(given.get("tokenizer")):  # left to the kernel, which looks for modules in the working folder
            del given["tokenizer"]
        corpus = Corpus(given["corpus"], **{name: given[name] for name in READING if name in given})
        for source in corpus.sources:
            if source not in NAMES and not Search(source).found:
                Corpus(source).open()  # which raises, and says why nothing was found
    elif given.get("model", BUNDLED) not in BUNDLED_MODELS:
        path = files.existing(given["model"])
        if path.is_file() and ".bin" not in path.suffixes:
            raise InputError(
                "model takes a saved model's folder or a fastText .bin. For a skip-gram model that gensim saved, "
                "first run wp.load_model(path, allow_pickle=True).save(folder)."
            )


def _named(values: dict[str, Any], *parameters: str) -> list[str]:
    """The names in those parameters, each of which may hold one name or a list."""
    names = []
    for value in filter(None, map(values.get, parameters)):
        names += value if isinstance(value, list) else [value]
    return names


def check(values: dict[str, Any]) -> None:
    settings = values.get("settings") or {}
    for name in settings:
        require_choice("setting", name, _OPTIONS)
        if name in values:
            raise InputError(f"{name} is a parameter of this notebook. Give it by itself, and not within settings.")
    _check_training(values | settings)
    if against := values.get("against"):
        for name in against:
            require_choice("setting in against", name, [*_OPTIONS, "corpus", "seeds"])
        _check_training(against)

    for name in _named(values, "benchmarks", "benchmark", "dial_benchmarks"):
        if name.partition(" ")[0] not in benchmarks.NAMES:  # those might start a download
            benchmarks.load(name)
    for name in _named(values, "views", "view"):
        if ":" not in name:  # a function is left to the kernel too
            require_choice("view", name, VIEWS)
    encoding = values.get("encoding", "utf-8")
    for name in _named(values, "pairs"):
        if name not in ("examples", "cosimlex") and not name.startswith("cosimlex-"):
            read_pairs(name, encoding=encoding)
    for name in _named(values, "usages"):
        if name not in named_usages.NAMES:
            read_usages(name, encoding=encoding)


def missing(values: dict[str, Any]) -> Iterator[str]:
    """With downloads turned off, the corpora, benchmarks and encoders among the parameters that are not here."""
    openers: dict[str, Callable[[str], object]] = {
        "corpus": lambda name: name in NAMES and paths_of(name),
        "benchmarks": benchmarks.load,
        "usages": read_usages,
        "encoders": lambda name: hub.with_weights(name, allow_pickle=True),
    }
    for parameter, opener in openers.items():
        for name in _named(values, parameter):
            try:
                opener(name)
            except UnavailableError:
                yield name
