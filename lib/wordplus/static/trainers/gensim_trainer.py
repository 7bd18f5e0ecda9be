"""gensim's skip-gram and fastText, as the reference trainers."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from wordplus.errors import InputError
from wordplus.static import ngrams
from wordplus.static.trainers.settings import Settings

if TYPE_CHECKING:
    from wordplus.static.space import Matrix
    from wordplus.text.token_ids import TokenIds

_LONGEST_LINE = 10_000  # gensim silently drops whatever follows in a sentence


def write_lines(ids: TokenIds, spellings: list[str], path: Path) -> None:
    """The corpus in gensim's format: a passage a line, with long ones cut."""
    table = np.array([f"{word} " for word in spellings] + ["\n", "\n"], dtype=object)  # boundaries index from the end
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        for block in ids.blocks():
            stream.writelines(_short_lines("".join(table[block].tolist())))


def _short_lines(text: str) -> Iterator[str]:
    for line in text.split("\n"):
        words = line.split()
        for start in range(0, len(words), _LONGEST_LINE):
            yield " ".join(words[start : start + _LONGEST_LINE]) + "\n"


def arguments(settings: Settings, workers: int) -> dict[str, Any]:
    if settings.sides != "both":
        raise InputError(f"gensim has no one-sided windows: sides={settings.sides!r} needs trainer='fast'.")
    return {
        "sg": 1, "hs": 0, "vector_size": settings.dim, "window": settings.window, "epochs": settings.epochs,
        "min_count": settings.min_count, "negative": settings.negative, "sample": settings.sample,
        "alpha": settings.learning_rate, "min_alpha": min(1e-4, settings.learning_rate),
        "ns_exponent": settings.noise_exponent, "seed": settings.seed, "workers": workers,
    }  # fmt: skip


def _fit(algorithm: Any, ids: TokenIds, spellings: list[str], settings: Settings, workers: int) -> Any:
    from gensim.models.word2vec import LineSentence

    options = arguments(settings, workers)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "corpus.txt"
        write_lines(ids, spellings, path)
        return algorithm(sentences=LineSentence(str(path)), **options)


def train(ids: TokenIds, vocabulary: NDArray[np.int64], settings: Settings, workers: int) -> tuple[Matrix, ...]:
    from gensim.models import Word2Vec

    if settings.subwords:
        return _train_fasttext(ids, vocabulary, settings, workers)
    # Ids stand in for the words, since a user's token may hold a space.
    model = _fit(Word2Vec, ids, [str(number) for number in range(len(ids.counts))], settings, workers)
    order = [model.wv.key_to_index[str(number)] for number in vocabulary]
    return model.wv.vectors[order], model.syn1neg[order]


def _train_fasttext(
    ids: TokenIds, vocabulary: NDArray[np.int64], settings: Settings, workers: int
) -> tuple[Matrix, ...]:
    """Target rows, each the mean over a word and its character n-grams; context rows; and the n-grams' rows."""
    from gensim.models import FastText

    spellings = ["\0".join(word.split()) for word in ids.words]
    buckets = ngrams.bucket_count(len(vocabulary))
    algorithm = partial(FastText, bucket=buckets, min_n=ngrams.SHORTEST, max_n=ngrams.LONGEST)
    model = _fit(algorithm, ids, spellings, settings, workers)
    order = [model.wv.key_to_index[spellings[number]] for number in vocabulary]
    return model.wv.vectors[order], model.syn1neg[order], model.wv.vectors_ngrams
