"""Runs the kernel over a corpus: threads, the learning-rate schedule, and checkpoints."""

from __future__ import annotations

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from wordplus.static import kernel, ngrams
from wordplus.static.settings import Settings
from wordplus.static.simd import LANES
from wordplus.storage import cache, files, progress, source_code

if TYPE_CHECKING:
    from wordplus.static.space import Matrix
    from wordplus.text.token_ids import TokenIds

SOURCE = source_code.of_module(__file__, "numba", "numpy")
NOISE_REUSE = 16
_BLOCK = 1 << 15
_SMALL_BYTES, _CHECKPOINT_SECONDS = 1 << 25, 60  # larger matrices take too long to store after every short epoch


def keep_probabilities(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """word2vec's chance that subsampling keeps an occurrence of each word."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / counts
    return np.asarray(np.minimum(1, np.sqrt(ratio) + ratio))


def noise_tables(counts: NDArray[np.int64], exponent: float) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """The cumulative noise distribution, and where in it to start searching for each slice of [0, 1)."""
    cumulative = np.cumsum(counts.astype(float) ** exponent)
    cumulative /= cumulative[-1]
    return cumulative, np.searchsorted(cumulative, np.arange(len(counts)) / len(counts)).astype(np.int32)


def window_offsets(window: int, sides: str) -> NDArray[np.int64]:
    signs = {"both": (-1, 1), "left": (-1,), "right": (1,)}[sides]
    return np.array([sign * distance for distance in range(1, window + 1) for sign in signs], np.int64)


def learning_rates(settings: Settings, blocks: int) -> NDArray[np.float64]:
    """The rate at each block's edges. It falls straight to zero: from the start, or after a plateau of 30%."""
    falling = 1 if settings.schedule == "linear" else 0.7
    return settings.learning_rate * np.minimum(1, np.linspace(1, 0, settings.epochs * blocks + 1) / falling)


def _aligned_zeros(rows: int, width: int) -> Matrix:
    """Rows that start on cache lines, so that no vector load straddles two."""
    flat = np.zeros(rows * width + LANES, np.float32)
    skip = -flat.ctypes.data % 64 // 4
    return flat[skip : skip + rows * width].reshape(rows, width)


def train(ids: TokenIds, vocabulary: NDArray[np.int64], settings: Settings, workers: int) -> tuple[Matrix, ...]:
    """The target and context matrices, with one row for each id in `vocabulary`; with subwords, the n-grams' too."""
    counts, width = ids.counts[vocabulary], -(-settings.dim // LANES) * LANES
    row_of, keep = np.zeros(len(ids.counts), np.int32), np.zeros(len(ids.counts), np.float32)
    row_of[vocabulary], keep[vocabulary] = np.arange(len(vocabulary)), keep_probabilities(counts, settings.sample)
    cumulative, guide = noise_tables(counts, settings.noise_exponent)
    offsets = window_offsets(settings.window, settings.sides)

    buckets, parts = 0, ngrams.Parts(np.zeros(0, np.int32), np.zeros(0, np.int64))
    if settings.subwords:
        buckets = ngrams.bucket_count(len(counts))
        parts = ngrams.with_own_rows([ids.words[number] for number in vocabulary], buckets)

    # N-grams start at zero, so that a bucket which no word uses adds no noise to unseen words.
    table, context = _aligned_zeros(len(counts) + buckets, width), _aligned_zeros(len(counts), width)
    target = table[: len(counts)]
    np.random.default_rng(settings.seed).random(dtype=np.float32, out=target)
    target -= 0.5
    target *= 2 / settings.dim
    target[:, settings.dim :] = 0

    starts = np.arange(0, ids.length, _BLOCK)
    rates = learning_rates(settings, len(starts))

    def run(turn: int, start: int) -> int:
        block = ids.window(start, start + _BLOCK)
        random = np.random.default_rng([settings.seed, 1, turn])
        kernel.train_block(
            table.ravel(), context.ravel(), width, block, row_of, keep, cumulative, guide, offsets,
            settings.negative, NOISE_REUSE, rates[turn], rates[turn + 1], random, *parts,
        )  # fmt: skip
        return len(block)

    checkpoint = cache.location("checkpoints", [SOURCE, ids.digest, asdict(settings), workers])
    with cache.locked(checkpoint), progress.bar("training", settings.epochs * ids.length, " tokens") as bar:
        finished = _restore(checkpoint, table, context) if cache.is_intact(checkpoint) else 0
        bar.n = bar.initial = bar.last_print_n = finished * ids.length
        pool, stored = ThreadPoolExecutor(workers), time.monotonic()
        try:
            for epoch in range(finished, settings.epochs):
                order = np.random.default_rng([settings.seed, 2, epoch]).permutation(starts).tolist()
                for size in pool.map(run, range(epoch * len(starts), (epoch + 1) * len(starts)), order):
                    bar.update(size)
                is_due = table.nbytes < _SMALL_BYTES or time.monotonic() - stored > _CHECKPOINT_SECONDS
                if is_due and epoch + 1 < settings.epochs:
                    cache.write(checkpoint, partial(_store, epochs=epoch + 1, target=table, context=context))
                    stored = time.monotonic()
        finally:
            pool.shutdown(cancel_futures=True)
        files.remove(checkpoint)
    if not settings.subwords:
        return target[:, : settings.dim], context[:, : settings.dim]
    means = np.empty_like(target)
    kernel.compose_all(table.ravel(), width, *parts, means)
    return means[:, : settings.dim], context[:, : settings.dim], table[len(counts) :, : settings.dim]


def _store(folder: Path, epochs: int, target: Matrix, context: Matrix) -> None:
    files.write_json(folder / "epochs.json", epochs)
    with (folder / "matrices").open("wb") as stream:
        stream.write(target.data)
        stream.write(context.data)


def _restore(folder: Path, target: Matrix, context: Matrix) -> int:
    with (folder / "matrices").open("rb") as stream:
        stream.readinto(target.data)
        stream.readinto(context.data)
    return int(files.read_json(folder / "epochs.json"))
