"""A view of a subword model, which has vectors for words beyond its list."""

from collections.abc import Sequence

import numpy as np

from wordplus.static import ngrams, row_sums
from wordplus.static.space import Matrix, OpenSpace, Space, Step, as_words


class SubwordSpace(OpenSpace):
    """An unseen word's vector is the mean of its n-grams' rows in `table`, taken through `steps`.

    The steps repeat whatever made the listed words' vectors from their target rows. Only `lookup` and
    `space[word]` reach past the list: `in`, `words`, the answers to a search and exported files keep to it.
    """

    def __init__(self, listed: Space, table: Matrix, steps: Sequence[Step] = ()) -> None:
        super().__init__(listed.vocabulary, listed.vectors, listed.tokenizer)
        self._table, self._steps = table, steps

    def __repr__(self) -> str:
        return f"Space({len(self):,} words and their n-grams, {self.vectors.shape[1]} dimensions)"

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

    def followed_by(self, step: Step, vectors: Matrix) -> Space:
        return SubwordSpace(self.with_vectors(vectors), self._table, [*self._steps, step])
