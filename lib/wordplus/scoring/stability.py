"""A measure that needs no labels: do two seeds give a word the same neighbours?"""

import numpy as np
import pandas as pd

from wordplus.scoring.results import Result
from wordplus.static.space import Space, unit


def stability(first: Space, second: Space, k: int = 10, probes: int = 500, among: int = 30_000) -> Result:
    """The share of each probe word's k neighbours that two spaces over one vocabulary have in common."""
    size = min(len(first), among)
    k, rows = min(k, size - 1), np.unique(np.linspace(0, size - 1, probes).astype(int))

    def neighbours(space: Space) -> list[set[int]]:
        vectors = unit(space.vectors[:size])
        cosines = vectors[rows] @ vectors.T
        cosines[np.arange(len(rows)), rows] = -np.inf
        return [set(best) for best in np.argpartition(-cosines, k - 1, axis=1)[:, :k].tolist()]

    shares = [len(one & other) / k for one, other in zip(neighbours(first), neighbours(second), strict=True)]
    items = pd.DataFrame({"group": rows, "a": [first.words[row] for row in rows], "value": shares, "scored": True})
    return Result("stability", "overlap", items)
