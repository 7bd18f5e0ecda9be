"""The context matrix as a reflection of the target matrix (Assylbekov and Takhanov 2019), and the dial that follows."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordplus.errors import InputError
from wordplus.static.space import Matrix, Space, cosine

if TYPE_CHECKING:
    import pandas as pd

FREQUENT_WORDS = 20_000  # rarer words' rows are mostly the mean and noise


class Directions(NamedTuple):
    """From the most negative to the most positive. The two matrices oppose each other where the value is negative."""

    values: NDArray[np.float64]
    vectors: Matrix  # a row of length 1 for each value
    negative: Matrix  # the rows whose value is below zero
    positive: Matrix  # the others


def directions(target: Matrix, context: Matrix) -> Directions:
    """The eigenvectors of TᵀC + CᵀT, over the most frequent words."""
    product = target[:FREQUENT_WORDS].astype(float).T @ context[:FREQUENT_WORDS]
    values, vectors = np.linalg.eigh(product + product.T)
    # An eigenvector's sign is arbitrary, and differs between machines.
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))]
    rows = (vectors * np.sign(largest)).T.astype(np.float32)
    return Directions(values, rows, rows[values < 0], rows[values >= 0])


def rotation(moved: Matrix, fixed: Matrix) -> Matrix:
    """The turn, with any reflection, that best carries the most frequent words' rows of one matrix onto another's."""
    left, _, right = np.linalg.svd(moved[:FREQUENT_WORDS].astype(float).T @ fixed[:FREQUENT_WORDS])
    return np.asarray(left @ right, np.float32)


class Dial:
    """The similarity s·s + β d·d, as a cosine, where s is a word's centred sum and d its centred difference.

    For β ≥ 0 it is the ordinary cosine in one space, and `query` is `answer`. A negative β needs the two.
    """

    def __init__(self, summed: Space, difference: Space, beta: float) -> None:
        if not (isinstance(beta, int | float | np.number) and -1 <= beta <= 1):
            raise InputError(f"The dial goes from -1 (topical) through 0 (the sum) to 1 (typical), not to {beta!r}.")
        scaled = np.float32(np.sqrt(abs(beta))) * difference.vectors
        self.beta = beta
        self.query = summed.with_vectors(np.hstack([summed.vectors, scaled]))
        self.answer = self.query if beta >= 0 else summed.with_vectors(np.hstack([summed.vectors, -scaled]))

    def __repr__(self) -> str:
        return f"Dial(β = {self.beta:g}, {len(self.query):,} words)"

    def similarity(self, a: str, b: str) -> float:
        return float(cosine(self.query[a], self.answer[b]))

    def neighbours(self, word: str, k: int = 10) -> pd.Series:
        return self.answer.nearest(self.query[word], k, exclude=[word])
