"""Runs the kernel over a corpus: threads, the learning-rate schedule, and checkpoints."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path
from queue import LifoQueue

import numpy as np
from numpy.typing import NDArray

from wordplus.static import ngrams
from wordplus.static.space import Matrix
from wordplus.static.trainers import kernel, row_copies
from wordplus.static.trainers.settings import Settings
from wordplus.static.trainers.simd import LANES
from wordplus.storage import cache, files, progress, source_code
from wordplus.text.token_ids import TokenIds

_SOURCE = source_code.of_library(["static"], ["numba", "numpy"])
NOISE_REUSE = 16
_BLOCK = 1 << 15
_FEWEST_VISITS = 4
_FIRST_TOKENS = 500_000
_CHECKPOINT_SECONDS = 60


def keep_probabilities(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """word2vec's chance that subsampling keeps an occurrence of each word."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / counts
    return np.minimum(1, np.sqrt(ratio) + ratio)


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


def _visits(
    parts: ngrams.Parts, seen: NDArray[np.float64], noise: NDArray[np.float64], settings: Settings, workers: int
) -> NDArray[np.float64]:
    """How often each row is visited, from each word's share of the text and of the noise; 0 if it must be shared."""
    pairs = len(window_offsets(settings.window, settings.sides)) * (settings.window + 1) / (2 * settings.window)
    as_context = seen + noise * pairs * settings.negative / NOISE_REUSE
    buckets = ngrams.bucket_count(len(seen)) if settings.subwords else 0
    as_part = np.bincount(parts.rows, seen.repeat(np.diff(parts.edges)), len(seen) + buckets)
    # A copy that must be merged after every few visits costs more than it saves.
    most_steps = row_copies.limit_for(workers) / settings.learning_rate
    if _FEWEST_VISITS * pairs * (1 + settings.negative) > most_steps:
        as_part[:] = 0
    if pairs > most_steps:
        as_context[:] = 0
    return np.concatenate([as_part, as_context])


def _randomise(target: Matrix, settings: Settings) -> None:
    """N-grams stay at zero, so that a bucket which no word uses adds no noise to unseen words."""
    np.random.default_rng(settings.seed).random(dtype=np.float32, out=target)
    target -= 0.5
    target *= 2 / settings.dim
    target[:, settings.dim :] = 0


def train(ids: TokenIds, vocabulary: NDArray[np.int64], settings: Settings, workers: int) -> tuple[Matrix, ...]:
    """The target and context matrices, with one row for each id in `vocabulary`; with subwords, the n-grams' too."""
    counts, size = ids.counts[vocabulary], len(vocabulary)
    row_of, keep = np.zeros(len(ids.counts), np.int32), np.zeros(len(ids.counts), np.float32)
    row_of[vocabulary], keep[vocabulary] = np.arange(size), keep_probabilities(counts, settings.sample)
    cumulative, guide = noise_tables(counts, settings.noise_exponent)
    offsets = window_offsets(settings.window, settings.sides)
    starts = np.arange(0, ids.length, _BLOCK)
    rates = learning_rates(settings, len(starts))
    workers = min(workers, len(starts))

    # The model's rows are the words' own, then any n-grams', and then the context rows.
    parts = ngrams.Parts(np.arange(size, dtype=np.int32), np.arange(size + 1))
    if settings.subwords:
        parts = ngrams.with_own_rows([ids.words[number] for number in vocabulary], ngrams.bucket_count(size))
    seen = counts * keep[vocabulary]
    visits = _visits(parts, seen / seen.sum(), np.diff(cumulative, prepend=0), settings, workers)
    copied = row_copies.busiest(visits, workers)
    names = np.arange(len(visits), dtype=np.int32)
    names[copied] = np.arange(-len(copied), 0)
    part_names = names[parts.rows]
    # Context rows get the limit of three threads at most. With that of two, the scores drift from one thread's.
    is_context = copied >= len(names) - size
    limits = np.where(is_context, row_copies.limit_for(max(workers, 3)), row_copies.limit_for(workers))
    model, views = row_copies.allocate(len(names), -(-settings.dim // LANES) * LANES, copied, limits, workers)
    _randomise(model[:size], settings)
    free: LifoQueue[row_copies.Rows] = LifoQueue()  # so that a thread gets back the copies that it has just put down
    for rows in views:
        free.put(rows)

    common = np.random.default_rng([settings.seed, 3]).integers(2**64, size=int(workers > 1), dtype=np.uint64)

    def run(turn: int, start: int) -> int:
        block = ids.window(start, start + _BLOCK)
        random = np.random.default_rng([settings.seed, 1, turn])
        rows = free.get()
        # The first steps are the largest. Unseen, they can throw a row so far that it gets no further updates.
        eased = rows._replace(limits=limits * min(1, turn * _BLOCK / _FIRST_TOKENS))
        try:
            kernel.train_block(
                eased, part_names, parts.edges, names[-size:], block, row_of, keep, cumulative, guide, offsets,
                settings.negative, NOISE_REUSE, rates[turn], rates[turn + 1], random, common,
            )  # fmt: skip
        finally:
            free.put(rows)
        return len(block)

    def merge_all() -> None:
        for rows in views:
            row_copies.merge_all(rows)

    checkpoint = cache.location("checkpoints", [_SOURCE, ids.digest, asdict(settings), workers])
    with cache.locked(checkpoint), progress.bar("training", settings.epochs * ids.length, " tokens") as bar:
        finished = _restore(checkpoint, model) if cache.is_intact(checkpoint) else 0
        bar.n = bar.initial = bar.last_print_n = finished * ids.length
        pool, stored = ThreadPoolExecutor(workers), time.monotonic()
        try:
            for epoch in range(finished, settings.epochs):
                merge_all()  # which brings the copies up to date
                order = np.random.default_rng([settings.seed, 2, epoch]).permutation(starts).tolist()
                for length in pool.map(run, range(epoch * len(starts), (epoch + 1) * len(starts)), order):
                    bar.update(length)
                merge_all()
                if time.monotonic() - stored > _CHECKPOINT_SECONDS and epoch + 1 < settings.epochs:
                    cache.write(checkpoint, partial(_store, epochs=epoch + 1, model=model))
                    stored = time.monotonic()
        finally:
            pool.shutdown(cancel_futures=True)
        files.remove(checkpoint)
    if settings.subwords:
        kernel.compose_all(model.ravel(), model.shape[1], *parts)
    target, table, context = np.split(model[:, : settings.dim], [size, -size])
    return (target, context, table) if settings.subwords else (target, context)


def _store(folder: Path, epochs: int, model: Matrix) -> None:
    files.write_json(folder / "epochs.json", epochs)
    (folder / "matrices").write_bytes(model.data)


def _restore(folder: Path, model: Matrix) -> int:
    with (folder / "matrices").open("rb") as stream:
        stream.readinto(model.data)
    return files.read_json(folder / "epochs.json")
