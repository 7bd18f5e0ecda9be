"""Systems that say how close a word's meanings are in two sentences. Each sentence is encoded on its own."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wordplus.contextual.contexts import Context, parse
from wordplus.contextual.transformer import Transformer
from wordplus.contextual.usages import contexts_of
from wordplus.static.space import Matrix, unit


def encode_once(
    encoder: Transformer, contexts: Sequence[Context], depth: int | None = None
) -> tuple[Matrix, NDArray[np.int64]]:
    """The (layers, sentences, d) states of the distinct sentences, and each context's row among them."""
    rows = {context: row for row, context in enumerate(sorted(set(contexts)))}
    return encoder.by_layer(list(rows), depth), np.array([rows[context] for context in contexts], np.int64)


def cosines_between(vectors: Matrix, rows: NDArray[np.int64]) -> NDArray[np.float64]:
    """For each usage, from one vector for each distinct sentence and the rows that `encode_once` gave."""
    first, second = unit(vectors)[rows.reshape(2, -1)]
    return np.asarray(np.einsum("ij,ij->i", first, second), float)


class UsageSystem:
    """`note` names any caveat, and is empty otherwise."""

    name: str
    note: str = ""

    def closeness(self, contexts: Sequence[Context]) -> NDArray[np.float64]:
        """From every first sentence, followed by every second."""
        raise NotImplementedError

    def predict(self, usages: pd.DataFrame) -> pd.Series:
        """A number for each row. Higher is closer in meaning."""
        return pd.Series(self.closeness(contexts_of(usages)), usages.index, name="closeness")

    def similarity(self, first: str, second: str) -> float:
        """For two sentences, each with its target marked as <strong>word</strong>."""
        return float(self.closeness([parse(first, 1), parse(second, 1)])[0])

    def __repr__(self) -> str:
        return f"System({self.name}; {self.note})" if self.note else f"System({self.name})"
