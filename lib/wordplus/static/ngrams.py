"""Character n-grams, hashed into the rows of a table as fastText does it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

SHORTEST, LONGEST = 3, 6  # part of the model format: a stored table is useless with other lengths


class Parts(NamedTuple):
    """Word i is made of the rows `rows[edges[i] : edges[i + 1]]`."""

    rows: NDArray[np.int32]
    edges: NDArray[np.int64]


def bucket_count(words: int) -> int:
    """fastText's two million would dwarf a small vocabulary."""
    return min(2_000_000, 10 * words)


@njit(cache=True)
def _hash_all(text: Any, word_edges: Any, buckets: int) -> Any:
    rows, edges = np.empty(len(text) * (LONGEST - SHORTEST + 1), np.int32), np.zeros(len(word_edges), np.int64)
    starts_letter = np.append(text & 0xC0 != 0x80, True)  # in UTF-8, every other byte continues one
    count = 0
    for word in range(1, len(word_edges)):
        for start in range(word_edges[word - 1], word_edges[word]):
            if not starts_letter[start]:
                continue
            code, letters = 2166136261, 0
            for at in range(start, word_edges[word]):
                code = ((code ^ text[at]) * 16777619) & 0xFFFFFFFF  # FNV-1a, but on signed bytes
                if starts_letter[at + 1]:
                    letters += 1
                    if letters >= SHORTEST:
                        rows[count] = code % buckets
                        count += 1
                    if letters == LONGEST:
                        break
        edges[word] = count
    return rows[:count].copy(), edges


def hashed(words: Sequence[str], buckets: int) -> Parts:
    """The buckets of each word's n-grams, with < and > marking its ends."""
    spelled = [f"<{word}>".encode(errors="replace") for word in words]
    return Parts(*_hash_all(np.frombuffer(b"".join(spelled), np.int8), np.cumsum([0, *map(len, spelled)]), buckets))


def with_own_rows(words: Sequence[str], buckets: int) -> Parts:
    """For a table that holds a row for each word, and then the buckets."""
    rows, edges = hashed(words, buckets)
    return Parts(np.insert(rows + len(words), edges[:-1], np.arange(len(words))), edges + np.arange(len(edges)))
