"""The one interface that every source of in-context vectors meets, and static vectors behind it."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from wordplus.contextual.contexts import Context, as_contexts
from wordplus.static.space import Lookup, Matrix


class Encoder(Protocol):
    name: str

    def encode(self, contexts: Sequence[Context]) -> Matrix:
        """One row for each span of each context, in order; all NaN for a word that has no vector."""


class StaticEncoder:
    """Looks up each target as it is written. Only inflection can then tell two contexts apart."""

    def __init__(self, vectors: Lookup, name: str = "static vectors") -> None:
        self.vectors = vectors
        self.name = name

    def encode(self, contexts: Sequence[Context | str]) -> Matrix:
        words = [word for context in as_contexts(contexts) for word in context.words]
        found = self.vectors.lookup(words)
        for row in np.flatnonzero(np.isnan(found[:, 0])):
            tokens = self.vectors.tokenizer(words[row])
            if len(tokens) > 1:  # such as "well-being"
                found[row] = self.vectors.lookup(tokens).mean(axis=0)
        return found
