"""From a notebook's parameters to its models and probe words."""

from collections.abc import Sequence
from typing import Any

from wordplus.errors import InputError, suggestion
from wordplus.static.model import BUNDLED, Model, load_model
from wordplus.static.settings import DEFAULT_PRESET
from wordplus.static.training import train_cached
from wordplus.text.corpus import Corpus

READING = ("max_tokens", "shuffle", "tokenizer", "lowercase", "encoding", "column", "separator", "layout")


def open_models(
    model: str = BUNDLED, corpus: str | Sequence[str] | None = None, seeds: Sequence[int] = (1,), **options: Any
) -> list[Model]:
    """One model per seed, trained on `corpus` through the cache; without a corpus, the saved `model`.

    `options` are those of `Corpus` and of `train`. None leaves one at its default.
    """
    given = {name: value for name, value in options.items() if value is not None}
    if corpus is None:
        if given.get("preset") in (DEFAULT_PRESET, "paper"):  # a notebook passes its own default, corpus or not
            del given["preset"]
        if given:
            raise InputError(f"{', '.join(given)} cannot change the saved model {model}. Give a corpus to train on.")
        return [load_model(model)]
    if not seeds or len(set(seeds)) < len(seeds) or "seed" in given:
        raise InputError(f"Give one or more different seeds, as a list under the name seeds, not {seeds!r}.")
    text = Corpus(corpus, **{name: given.pop(name) for name in READING if name in given})
    return [train_cached(text, seed=seed, **given) for seed in seeds]


def probe_words(model: Model, wanted: str | Sequence[str], count: int | None = None) -> list[str]:
    """The wanted words, of which there must be `count`. A fairly frequent word replaces any that the model lacks."""
    words = wanted.replace(",", " ").split() if isinstance(wanted, str) else list(wanted)
    if count not in (None, len(words)):
        raise InputError(f"Give {count} words here, not {len(words)}: {', '.join(words)}.")
    missing = [word for word in dict.fromkeys(words) if model.vocabulary.find(word) is None]
    start = min(200, len(model.words) // 10)
    spare = sorted(model.words[start : start + 100], key=lambda word: len(word) < 5 or word.isdigit())
    stand_ins = dict(zip(missing, (word for word in spare if word not in words), strict=False))
    for word in missing:
        instead = f" Using {stand_ins[word]} in its place." if word in stand_ins else ""
        print(f"Not in the vocabulary: {word}.{suggestion(word, model.words[:30_000])}{instead}")
    return [stand_ins.get(word, word) for word in words if word in stand_ins or word not in missing]
