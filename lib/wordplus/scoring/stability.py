"""A measure that needs no labels: do two seeds give a word the same neighbours?"""

import numpy as np
import pandas as pd

from wordplus.errors import InputError
from wordplus.scoring.results import Result
from wordplus.static.space import Space, unit


def stability(first: Space, second: Space, k: int = 10, probes: int = 500, among: int = 30_000) -> Result:
    """The share of each probe word's k neighbours that two spaces have in common.

    Probes and neighbours come from the words that both spaces list: the first `among` of them, in `first`'s order.
    """
    words = [word for word in first.words if word in second.vocabulary.exact][:among]
    if len(words) < 2:
        raise InputError(f"To compare neighbours, two spaces must share two words or more. These share {len(words)}.")
    k = min(k, len(words) - 1)
    rows = np.unique(np.linspace(0, len(words) - 1, probes).astype(int))

    def neighbours(space: Space) -> list[set[int]]:
        vectors = unit(space.lookup(words))
        cosines = vectors[rows] @ vectors.T
        cosines[np.arange(len(rows)), rows] = -np.inf
        return [set(best[:k]) for best in np.argpartition(-cosines, k - 1)]

    shares = [len(one & other) / k for one, other in zip(neighbours(first), neighbours(second), strict=True)]
    items = pd.DataFrame({"group": rows, "a": [words[row] for row in rows], "value": shares, "scored": True})
    return Result("stability", "overlap", items)
