"""A measure that needs no labels: do several seeds give a word the same neighbours?"""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from wordplus.errors import InputError
from wordplus.static.space import Space, as_words, unit

_PROBES = 500


def _neighbours(space: Space, words: list[str], candidates: list[str], k: int) -> list[list[str]]:
    cosines = unit(np.array([space[word] for word in words])) @ unit(space.lookup(candidates)).T
    lists = []
    for word, rows in zip(words, np.argsort(-cosines)[:, : k + 1], strict=True):
        itself = space.vocabulary.find(word)
        lists.append([candidates[row] for row in rows if space.index(candidates[row]) != itself][:k])
    return lists


def stability(
    spaces: Sequence[Space], words: str | Iterable[str] | None = None, k: int = 10, among: int = 30_000
) -> pd.DataFrame:
    """For each word, its `recurring` neighbours, which are among its k nearest in every space.

    `overlap` is the share of the k that two of the spaces have in common, on average. Neighbours come from the first
    `among` words that all the spaces list. Without `words`, 500 of those are taken, from frequent to rare.
    """
    if len(spaces) < 2 or not all(isinstance(space, Space) for space in spaces):
        raise InputError("stability compares a list of two or more spaces, such as one view of models of two seeds.")
    shared = [word for word in spaces[0].words if all(word in space.vocabulary.exact for space in spaces)][:among]
    if len(shared) < 2 or k < 1:
        raise InputError(
            f"To compare neighbours, spaces must share two words, and k must be 1 or more. These share {len(shared)}."
        )
    k = min(k, len(shared) - 1)
    if words is None:
        words = [shared[row] for row in np.unique(np.linspace(0, len(shared) - 1, _PROBES).astype(int))]
    words = as_words(words)
    rows = []
    for lists in zip(*(_neighbours(space, words, shared, k) for space in spaces if words), strict=True):
        overlap = np.mean([len(set(one) & set(other)) / k for one, other in combinations(lists, 2)])
        rows.append((overlap, [word for word in lists[0] if all(word in other for other in lists)]))
    return pd.DataFrame(rows, pd.Index(words, name="word"), ["overlap", "recurring"])
