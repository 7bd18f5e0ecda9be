"""A view of a subword model, which has vectors for words beyond its list."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from wordplus.static import ngrams, row_sums
from wordplus.static.space import Matrix, Space, as_words

Step = Callable[[Matrix], Matrix]


class SubwordSpace(Space):
    """An unseen word's vector is the mean of its n-grams' rows in `table`, taken through `steps`.

    The steps repeat whatever made the listed words' vectors from their target rows. Only `lookup` and
    `space[word]` reach past the list: `in`, `words`, the answers to a search and exported files keep to it.
    """

    def __init__(self, listed: Space, table: Matrix, steps: Sequence[Step] = ()) -> None:
        super().__init__(listed.vocabulary, listed.vectors, listed.tokenizer)
        self._table, self._steps = table, tuple(steps)

    def __repr__(self) -> str:
        return f"Space({len(self):,} words and their n-grams, {self.vectors.shape[1]} dimensions)"

    def __getitem__(self, word: str) -> Matrix:
        vector = self.lookup([word])[0]
        return super().__getitem__(word) if np.isnan(vector[0]) else np.asarray(vector)

    def lookup(self, words: Sequence[str]) -> Matrix:
        words = as_words(words)
        found = super().lookup(words)
        spellings = {row: self._as_token(words[row]) for row in np.flatnonzero(np.isnan(found[:, 0])).tolist()}
        rows, edges = ngrams.hashed(list(spellings.values()), len(self._table))
        built = row_sums.of_groups(self._table, rows, edges) / np.diff(edges).clip(1).astype(np.float32)[:, None]
        known = built.any(axis=1)
        for step in self._steps:
            built = step(built)
        found[np.array(list(spellings), int)[known]] = built[known]
        return found

    def _as_token(self, word: str) -> str:
        """Empty for text that training would have split or dropped, such as "well-being": its n-grams mean nothing."""
        token = self.tokenizer.normalise(word) if isinstance(word, str) else ""
        is_whole = self.tokenizer(token) == [token] if self.tokenizer.is_built_in else bool(token.strip())
        return token if is_whole else ""

    def followed_by(self, listed: Space, step: Step) -> SubwordSpace:
        """A space with other vectors for the listed words, and one more step for the unseen."""
        return SubwordSpace(listed, self._table, [*self._steps, step])

    def centred(self) -> SubwordSpace:
        mean = self.vectors.mean(axis=0, dtype=float).astype(np.float32)
        return self.followed_by(super().centred(), partial(np.add, -mean))

    def remove_pcs(self, k: int = 1, centre: bool = False) -> SubwordSpace:
        listed = super().remove_pcs(k, centre)
        source = self.centred() if centre else self
        directions = source.components()[1][:k].astype(np.float32)
        return source.followed_by(listed, partial(_without, directions))


def _without(directions: Matrix, vectors: Matrix) -> Matrix:
    return np.asarray(vectors - vectors @ directions.T @ directions)
