"""GloVe (Pennington, Socher and Manning 2014): two matrices whose products fit the logarithms of co-occurrence counts.

The loss is that of Stanford's trainer. The steps differ in two ways: AdaGrad keeps one sum of squares for each row, and
not for each number; and the learning rate also scales the biases' steps, which makes them 20 times smaller than theirs.
The counts lie in temporary files, and are made for a share of the words at a time.
"""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from wordplus.static.space import Matrix
from wordplus.static.trainers.settings import Settings
from wordplus.static.trainers.simd import LANES, compiled, load, prefetch, spread, store, total
from wordplus.storage import paths, progress
from wordplus.text.token_ids import TokenIds

PAIR = np.dtype([("target", np.int32), ("context", np.int32), ("count", np.float32)])
FULL_WEIGHT = 10  # the count from which a pair has its whole weight: GloVe's x_max, as in Stanford's demo
_PAIRS_AT_ONCE = 1 << 25  # before repeats are added up
_BLOCK = 1 << 17


@compiled
def count_pairs(rows: Any, places: Any, window: int, size: int, pairs: Any) -> Any:
    """The pairs of the words at `places`, which are sorted by word. A neighbour at distance d counts 1/d."""
    place_of, count = np.full(size, -1), 0
    for place in places:
        for side in (-1, 1):
            for distance in range(1, window + 1):
                neighbour = rows[place + side * distance]
                if neighbour < 0:
                    break
                if place_of[neighbour] < 0 or pairs[place_of[neighbour]].target != rows[place]:
                    place_of[neighbour] = count
                    pairs[count].target, pairs[count].context = rows[place], neighbour
                    count += 1
                pairs[place_of[neighbour]].count += 1 / distance
    return pairs[:count]


@compiled
def train_pairs(pairs: Any, matrix: Any, biases: Any, squares: Any, dim: int, rate: float) -> None:
    """One step for each pair. The target rows come first. `squares` has two sums for a row: its own, and its bias's."""
    flat, width, size = matrix.ravel(), matrix.shape[1], len(matrix) // 2
    for k, pair in enumerate(pairs):
        ahead = pairs[min(k + 2, len(pairs) - 1)]
        one, other = np.int64(pair.target), size + pair.context
        product = own = theirs = spread(0.0)
        for i in range(0, width, LANES):
            prefetch(flat, ahead.target * width + i)
            prefetch(flat, (size + ahead.context) * width + i)
            t, c = load(flat, one * width + i), load(flat, other * width + i)
            product, own, theirs = product + t * c, own + t * t, theirs + c * c
        error = total(product) + biases[one] + biases[other] - np.log(pair.count)
        step = rate * error * min(pair.count / FULL_WEIGHT, 1) ** 0.75
        for_target, for_context = spread(step / np.sqrt(squares[one, 0])), spread(step / np.sqrt(squares[other, 0]))
        for i in range(0, width, LANES):
            t, c = load(flat, one * width + i), load(flat, other * width + i)
            store(flat, one * width + i, t - for_target * c)
            store(flat, other * width + i, c - for_context * t)
        for row, length in ((one, total(theirs)), (other, total(own))):
            biases[row] -= step / np.sqrt(squares[row, 1])
            squares[row, 0] += step**2 * length / dim
            squares[row, 1] += step**2


def _on_disk(file: IO[bytes], parts: Iterator[NDArray[Any]], dtype: Any) -> NDArray[Any]:
    for part in parts:
        file.write(part.data)
    file.flush()
    return np.asarray(np.memmap(file, dtype, "r")) if file.tell() else np.zeros(0, dtype)


def _rows(ids: TokenIds, vocabulary: NDArray[np.int64]) -> Iterator[NDArray[np.int32]]:
    """The text as row numbers, without its rare words. Passages, and the text itself, lie between negative ones."""
    row_of = np.full(len(ids.counts), -1, np.int32)
    row_of[vocabulary] = np.arange(len(vocabulary))
    yield np.array([-1], np.int32)
    for block in ids.blocks():
        rows = np.where(block < 0, -1, row_of[block.clip(0)])
        yield rows[(rows >= 0) | (block < 0)]
    yield np.array([-1], np.int32)


def _pairs(rows: NDArray[np.int32], size: int, window: int, random: np.random.Generator) -> Iterator[NDArray[Any]]:
    shares = min(size, 1 + 2 * window * len(rows) // _PAIRS_AT_ONCE)
    for share in range(shares):
        is_taken = np.append(np.arange(size) % shares == share, False)  # the last is for −1
        starts = range(0, len(rows), _BLOCK)
        places = np.concatenate([start + np.flatnonzero(is_taken[rows[start : start + _BLOCK]]) for start in starts])
        room = np.zeros(min(2 * window * len(places), size * is_taken.sum()), PAIR)
        pairs = count_pairs(rows, places[np.argsort(rows[places], kind="stable")], window, size, room)
        yield pairs[random.permutation(len(pairs))]


def train(ids: TokenIds, vocabulary: NDArray[np.int64], settings: Settings, workers: int) -> tuple[Matrix, ...]:
    """The target and context matrices, with one row for each id in `vocabulary`. The biases are dropped."""
    size, dim = len(vocabulary), settings.dim
    random = np.random.default_rng(settings.seed)
    matrix = random.random((2 * size, -(-dim // LANES) * LANES), np.float32)
    matrix -= 0.5
    matrix /= dim
    matrix[:, dim:] = 0
    biases, squares = np.zeros(2 * size), np.ones((2 * size, 2))
    # The system's own temporary folder may lie in memory.
    with tempfile.TemporaryFile(dir=paths.home()) as text, tempfile.TemporaryFile(dir=paths.home()) as counts:
        with progress.bar("counting pairs"):
            rows = _on_disk(text, _rows(ids, vocabulary), np.int32)
            pairs = _on_disk(counts, _pairs(rows, size, settings.window, random), PAIR)

        def run(start: int) -> None:
            train_pairs(pairs[start : start + _BLOCK], matrix, biases, squares, dim, settings.learning_rate)

        with ThreadPoolExecutor(workers) as pool, progress.bar("training", settings.epochs, " epochs") as bar:
            for _ in range(settings.epochs):
                list(pool.map(run, random.permutation(range(0, len(pairs), _BLOCK))))
                bar.update()
    if not len(pairs):
        matrix[:] = 0  # nothing was learned
    return matrix[:size, :dim], matrix[size:, :dim]
