"""gensim's skip-gram and fastText, as the reference trainers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordplus.errors import InputError
from wordplus.static import ngrams
from wordplus.static.space import Matrix
from wordplus.static.trainers.settings import Settings
from wordplus.text.token_ids import TokenIds

_LONGEST_SENTENCE = 10_000  # gensim silently drops whatever follows


class Sentences:
    """The corpus's passages, with long ones cut, for as many passes as gensim makes."""

    def __init__(self, ids: TokenIds) -> None:
        self.ids = ids

    def __iter__(self) -> Iterator[list[str]]:
        words = np.array(self.ids.words, object)
        for block in self.ids.blocks():
            for stretch in np.split(block, np.flatnonzero(block < 0)):
                passage = words[stretch[stretch >= 0]].tolist()
                for start in range(0, len(passage), _LONGEST_SENTENCE):
                    yield passage[start : start + _LONGEST_SENTENCE]


def arguments(settings: Settings, workers: int) -> dict[str, Any]:
    if settings.sides != "both":
        raise InputError(f"gensim has no one-sided windows: sides={settings.sides!r} needs trainer='fast'.")
    return {
        "sg": 1, "hs": 0, "vector_size": settings.dim, "window": settings.window, "epochs": settings.epochs,
        "min_count": settings.min_count, "negative": settings.negative, "sample": settings.sample,
        "alpha": settings.learning_rate, "min_alpha": min(1e-4, settings.learning_rate),
        "ns_exponent": settings.noise_exponent, "seed": settings.seed, "workers": workers,
    }  # fmt: skip


def train(ids: TokenIds, vocabulary: NDArray[np.int64], settings: Settings, workers: int) -> tuple[Matrix, ...]:
    """The target and context matrices, with one row for each id in `vocabulary`; with subwords, the n-grams' too."""
    from gensim.models import FastText, Word2Vec

    options = arguments(settings, workers)
    if settings.subwords:
        buckets = ngrams.bucket_count(len(vocabulary))
        model = FastText(Sentences(ids), bucket=buckets, min_n=ngrams.SHORTEST, max_n=ngrams.LONGEST, **options)
    else:
        model = Word2Vec(Sentences(ids), **options)
    order = [model.wv.key_to_index[ids.words[number]] for number in vocabulary]
    matrices = model.wv.vectors[order], model.syn1neg[order]
    return (*matrices, model.wv.vectors_ngrams) if settings.subwords else matrices
