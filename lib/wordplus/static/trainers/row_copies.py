"""Each thread's own copies of the busiest rows (Vuurens, Eickhoff and de Vries 2016).

Threads share the other rows without locks, as in word2vec. But a row that two cores keep writing spends its time
travelling between their caches, which on some processors costs all that the second core brings.

Threads that correct the same error, unseen by each other, together overshoot it. So a copy is merged before the rates
of its steps add up to a limit, and the more threads there are, the lower that is. A noise word's copy is merged
before and after each of its turns.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from wordplus.static.trainers.simd import LANES, compiled, load, store

MOST_COPIED = 192  # a rarer row's copy goes long unmerged, and the scores then drift from one thread's
_MOST_MEMORY = 0.1  # for all the threads' copies, as a share of the model's
_UNSEEN_STEPS = 6  # summed rates, over all the other threads. At 14, sixteen threads learn worse than one.


class Rows(NamedTuple):
    """One thread's view of the matrix. A row's name is its number, or for a copied row its negative place in `copied`.

    A copy takes two rows: the one that is trained, and then what that was when it was last merged.
    """

    matrix: Any  # flat
    width: int
    spare: int  # where two spare rows start. The thread's copies lie just before them.
    copied: Any  # the number of each row that is copied
    unmerged: Any  # for each copy, the summed rates of its steps since it was last merged
    limits: Any  # for each copy, on that sum


def limit_for(workers: int) -> float:
    return _UNSEEN_STEPS / max(workers - 1, 1)


def busiest(visits: NDArray[np.float64], workers: int) -> NDArray[np.int64]:
    """The rows to copy, given how often each is visited."""
    count = min(MOST_COPIED, int(_MOST_MEMORY * len(visits) / (2 * workers)), np.count_nonzero(visits))
    return np.argsort(-visits)[: count if workers > 1 else 0]


def allocate(
    rows: int, width: int, copied: NDArray[np.int64], limits: NDArray[np.float64], workers: int
) -> tuple[NDArray[np.float32], list[Rows]]:
    """A matrix of zeros with room behind it for the copies, and each thread's view."""
    own = 2 * len(copied) + 2
    flat = np.zeros((rows + workers * own) * width + LANES, np.float32)
    flat = flat[-flat.ctypes.data % 64 // 4 :]  # rows start on cache lines, so that no vector load straddles two
    spares = [(rows + thread * own + 2 * len(copied)) * width for thread in range(workers)]
    views = [Rows(flat, width, spare, copied, np.zeros(len(copied)), limits) for spare in spares]
    return flat[: rows * width].reshape(rows, width), views


@njit(inline="always")
def start_of(rows: Any, name: Any) -> Any:
    return rows.spare + 2 * name * rows.width if name < 0 else name * rows.width


@njit(inline="always")
def home_of(rows: Any, name: Any) -> Any:
    """Where the shared row starts."""
    return (rows.copied[name] if name < 0 else name) * rows.width


@njit(inline="always")
def merge(rows: Any, name: Any) -> Any:
    """If a row is a copy, add its change to the shared row, and bring it up to date. Returns where it starts."""
    matrix, width = rows.matrix, rows.width
    copy, shared = start_of(rows, name), home_of(rows, name)
    if name >= 0:
        return copy
    for i in range(0, width, LANES):
        merged = load(matrix, shared + i) + (load(matrix, copy + i) - load(matrix, copy + width + i))
        for row in (shared, copy, copy + width):
            store(matrix, row + i, merged)
    rows.unmerged[name] = 0
    return copy


@compiled
def merge_all(rows: Any) -> None:
    for name in range(-len(rows.copied), 0):
        merge(rows, name)


@njit(inline="always")
def claim(rows: Any, name: Any, steps: Any) -> Any:
    """Where a row starts, for steps whose rates add up to `steps`. A copy is merged first, if that is due."""
    if name < 0:
        if rows.unmerged[name] + steps > rows.limits[name]:
            merge(rows, name)
        rows.unmerged[name] += steps
    return start_of(rows, name)
