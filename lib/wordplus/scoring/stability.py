"""A measure that needs no labels: do several seeds give a word the same neighbours?"""

from collections.abc import Iterable, Sequence
from itertools import combinations, islice

import numpy as np
import pandas as pd

from wordplus.errors import InputError, require_count
from wordplus.static.space import Space, as_words, highest, norms

_PROBES = 500
_COSINES_AT_ONCE = 1 << 23


def _neighbours(space: Space, words: list[str], candidates: list[str], k: int) -> list[list[str]]:
    place_of = {space.index(word): place for place, word in enumerate(candidates)}
    own_places = [place_of.get(space.vocabulary.find(word), -1) for word in words]  # type: ignore[arg-type]
    vectors = space.vectors[list(place_of)]
    vectors /= norms(vectors).clip(1e-30)[:, None]
    step = max(1, _COSINES_AT_ONCE // len(candidates))
    lists = []
    for start in range(0, len(words), step):
        cosines = np.array([space[word] for word in words[start : start + step]]) @ vectors.T
        for row, own in zip(cosines, own_places[start:], strict=False):
            lists.append([candidates[place] for place in highest(row, k + 1) if place != own][:k])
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
    require_count("k", k)
    require_count("among", among)
    shared = list(islice((word for word in spaces[0] if all(word in one.vocabulary.exact for one in spaces)), among))
    if len(shared) <= 2 * k:
        raise InputError(
            f"These share {len(shared)} words, so most of k={k} neighbours would agree by chance. "
            "k must be under half of the number of words that all the spaces list."
        )
    if words is None:
        words = [shared[row] for row in np.unique(np.linspace(0, len(shared) - 1, _PROBES).astype(int))]
    words = as_words(words)
    rows = []
    for lists in zip(*(_neighbours(space, words, shared, k) for space in spaces if words), strict=True):
        overlap = np.mean([len(set(one) & set(other)) / k for one, other in combinations(lists, 2)])
        rows.append((overlap, [word for word in lists[0] if all(word in other for other in lists)]))
    return pd.DataFrame(rows, pd.Index(words, name="word"), ["overlap", "recurring"])
