"""Sums of a matrix's rows, which make a text's vector from its words', and an unseen word's from its n-grams'."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from wordplus.storage import machine

_SUMS_AT_ONCE = 2048


@njit(nogil=True, cache=True)
def _add_rows(table: Any, rows: Any, edges: Any, sums: Any) -> None:
    for group in range(len(sums)):
        summed = sums[group]
        for row in rows[edges[group] : edges[group + 1]]:
            if row >= 0:
                for i in range(len(summed)):
                    summed[i] += table[row, i]


def of_groups(table: NDArray[np.float32], rows: NDArray[np.int32], edges: NDArray[np.int64]) -> NDArray[np.float32]:
    """Sum i is that of the rows `rows[edges[i] : edges[i + 1]]`. A negative row adds nothing."""
    sums = np.zeros((len(edges) - 1, table.shape[1]), np.float32)

    def add(start: int) -> None:
        _add_rows(table, rows, edges[start:], sums[start : start + _SUMS_AT_ONCE])

    if len(sums) <= _SUMS_AT_ONCE:
        add(0)
    else:
        with ThreadPoolExecutor(machine.threads()) as pool:
            list(pool.map(add, range(0, len(sums), _SUMS_AT_ONCE)))
    return sums
