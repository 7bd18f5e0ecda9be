"""Skip-gram with negative sampling: the inner loop.

Every (word, neighbour) pair gets its own exact gradient step, as in gensim. The speed comes from
keeping one set of noise words in the processor's cache for `reuse` pairs in a row. Two things keep
that from costing quality:

- Pairs are visited offset by offset, not window by window, so those that share noise words involve
  different words, and no word is pushed away from the same noise twice.
- Noise words come from a golden-ratio sequence, not from independent draws, so each word gets its
  due number of turns, evenly spaced, where reuse would otherwise multiply the luck of the draw.

With subwords, a word is composed once per position, as the mean of its parts. Its pairs train that copy, and
each part then gets the copy's whole change. fastText hands every pair's change to every part, which moves their
mean just as far, but costs some forty more rows for each pair. Those pairs now come in a row, so they take turns
among several sets of noise words. Composing many words at a time would avoid that, but it diverges where
they share most of their n-grams.

All matrices are flat float32 arrays, with rows padded to `width`, a multiple of 16.
"""

from typing import Any

import numpy as np
from numba import njit

from wordplus.static.simd import LANES, load, prefetch, spread, store, total

ROWS = 6  # context rows in one fused step: the neighbour and five noise words
_STRETCH = 64  # positions whose pairs are listed together
_GOLDEN = (5**0.5 - 1) / 2
_LIMIT = 6  # as in gensim, a score beyond this gives no update
_STEPS = 256  # table entries per unit of score
_SIGMOID = (1 / (1 + np.exp(_LIMIT - (np.arange(2 * _LIMIT * _STEPS + 1) + 0.5) / _STEPS))).astype(np.float32)

_inlined = njit(inline="always")


@_inlined
def _error(score: Any, label: Any, rate: Any) -> Any:
    """The step size for one context row, in every lane: rate × (label − σ(score))."""
    if not abs(score) < _LIMIT:
        return spread(0.0)
    return spread(rate * (label - _SIGMOID[np.uint32((score + np.float32(_LIMIT)) * np.float32(_STEPS))]))


@_inlined
def _push(context: Any, at: Any, error: Any, word: Any) -> Any:
    """Move 16 columns of a context row, and return their pull on the word."""
    row = load(context, at)
    store(context, at, row + error * word)
    return error * row


@njit(inline="always", cache=True)
def step(target: Any, context: Any, width: Any, word: Any, rows: Any, rates: Any, label: Any) -> None:
    """One gradient step for a target row against six context rows. The first has `label`, the rest 0."""
    a, b, c, d, e, f = rows
    sa = sb = sc = sd = se = sf = spread(0.0)
    for i in range(0, width, LANES):
        v = load(target, word + i)
        sa += v * load(context, a + i)
        sb += v * load(context, b + i)
        sc += v * load(context, c + i)
        sd += v * load(context, d + i)
        se += v * load(context, e + i)
        sf += v * load(context, f + i)
    zero = np.float32(0)
    ea, eb, ec = (
        _error(total(sa), label, rates[0]),
        _error(total(sb), zero, rates[1]),
        _error(total(sc), zero, rates[2]),
    )
    ed, ee, ef = _error(total(sd), zero, rates[3]), _error(total(se), zero, rates[4]), _error(total(sf), zero, rates[5])
    for i in range(0, width, LANES):
        v = load(target, word + i)
        moved = v + _push(context, a + i, ea, v) + _push(context, b + i, eb, v) + _push(context, c + i, ec, v)
        moved = moved + _push(context, d + i, ed, v) + _push(context, e + i, ee, v) + _push(context, f + i, ef, v)
        store(target, word + i, moved)


@njit(inline="always", cache=True)
def compose(table: Any, width: Any, parts: Any, mean: Any, original: Any) -> None:
    """Fill `mean`, and `original`, with the mean of some rows of the table."""
    share = spread(1 / len(parts))
    for i in range(0, width, LANES):
        summed, ahead = spread(0.0), min(i + 4 * LANES, width - LANES)
        for part in parts:
            summed += load(table, part * width + i)
            prefetch(table, part * width + ahead)
        store(mean, i, summed * share)
        store(original, i, summed * share)


@njit(inline="always", cache=True)
def hand_back(table: Any, width: Any, parts: Any, mean: Any, original: Any) -> None:
    """Move each of those rows as far as their mean has moved since `compose`."""
    for i in range(0, width, LANES):
        change = load(mean, i) - load(original, i)
        for part in parts:
            store(table, part * width + i, load(table, part * width + i) + change)


@njit(cache=True)
def compose_all(table: Any, width: Any, parts: Any, edges: Any, means: Any) -> None:
    for word, mean in enumerate(means):
        compose(table, width, parts[edges[word] : edges[word + 1]], mean, mean)


@njit(cache=True)
def subsample(ids: Any, row_of: Any, keep: Any, random: Any) -> Any:
    """The rows of the words that survive the minimum count and subsampling, and each one's passage."""
    rows, passages = np.empty(len(ids), np.int64), np.empty(len(ids), np.int64)
    size = passage = 0
    for word in ids:
        if word < 0:
            passage += 1
        else:
            rows[size], passages[size] = row_of[word], passage
            size += random.random() < keep[word]
    return rows[:size], passages[:size]


@njit(cache=True)
def list_pairs(pairs: Any, rows: Any, passages: Any, reach: Any, start: Any, stop: Any, offsets: Any) -> Any:
    """Fill `pairs` with the (word, neighbour) rows of one stretch, offset by offset. Returns their number."""
    count = 0
    for offset in offsets:
        for i in range(max(start, -offset), min(stop, len(rows), len(rows) - offset)):
            pairs[count, 0], pairs[count, 1] = rows[i], rows[i + offset]
            count += (abs(offset) <= reach[i]) & (passages[i] == passages[i + offset])
    return count


@njit(cache=True)
def draw_noise(noise: Any, cumulative: Any, guide: Any, position: Any) -> Any:
    """Fill `noise` from the cumulative noise distribution. Returns the sequence's new position."""
    for k in range(len(noise)):
        position += _GOLDEN
        position -= position >= 1
        row = guide[int(position * len(guide))]
        while cumulative[row] <= position:
            row += 1
        noise[k] = row
    return position


@njit(nogil=True, cache=True)
def train_block(
    target: Any, context: Any, width: int, ids: Any, row_of: Any, keep: Any, cumulative: Any, guide: Any,
    offsets: Any, negative: int, reuse: int, first_rate: float, last_rate: float, random: Any, parts: Any, edges: Any,
) -> None:  # fmt: skip
    """Train on one block of ids. Threads share the matrices without locks, as in word2vec.

    Word w is made of the rows `parts[edges[w] : edges[w + 1]]` of `target`. With no parts, it is row w.
    """
    subwords = len(parts) > 0
    stretch, sets = (1, len(offsets)) if subwords else (_STRETCH, 1)
    mean, original = np.zeros(width, np.float32), np.zeros(width, np.float32)
    trained, stride = (mean, 0) if subwords else (target, width)
    rows, passages = subsample(ids, row_of, keep, random)
    reach = 1 + (random.random(len(rows)) * np.abs(offsets).max()).astype(np.int64)
    pairs = np.zeros((stretch * len(offsets) + 2, 2), np.int64)
    slots = (negative + ROWS) // ROWS * ROWS
    chosen, weights = np.zeros(slots, np.int64), np.zeros(slots, np.float32)
    noise, upcoming = np.zeros(sets * negative, np.int64), np.zeros(sets * negative, np.int64)
    position = draw_noise(upcoming, cumulative, guide, random.random())
    uses, first = reuse, 0  # how often each set has served, and where the next one to serve begins
    share = -(-width // (LANES * reuse)) * LANES  # columns of the upcoming rows to prefetch with each pair

    for start in range(0, len(rows), stretch):
        rate = np.float32(first_rate + (last_rate - first_rate) * start / len(rows))
        count = list_pairs(pairs, rows, passages, reach, start, start + stretch, offsets)
        if subwords:
            compose(target, width, parts[edges[rows[start]] : edges[rows[start] + 1]], mean, original)
        for p in range(count):
            if uses == reuse:
                for k in range(len(noise)):
                    noise[k] = upcoming[k] * width
                position, uses = draw_noise(upcoming, cumulative, guide, position), 0
            for i in range(uses * share, min(uses * share + share, width), LANES):
                for k in range(negative):
                    prefetch(context, upcoming[first + k] * width + i)
            for i in range(0, width, LANES):
                prefetch(trained, pairs[p + 2, 0] * stride + i)
                prefetch(context, pairs[p + 2, 1] * width + i)

            word, chosen[0], weights[0] = pairs[p, 0] * stride, pairs[p, 1] * width, rate
            for k in range(1, negative + 1):
                chosen[k] = noise[first + k - 1]
                weights[k] = rate * np.float32(chosen[k] != chosen[0])  # the neighbour is never its own noise
            for k in range(negative + 1, slots):
                chosen[k] = chosen[0]  # spare slots, with weight 0
            for k in range(0, slots, ROWS):
                six = (chosen[k], chosen[k + 1], chosen[k + 2], chosen[k + 3], chosen[k + 4], chosen[k + 5])
                rates = (weights[k], weights[k + 1], weights[k + 2], weights[k + 3], weights[k + 4], weights[k + 5])
                step(trained, context, width, word, six, rates, np.float32(k == 0))
            first += negative
            if first == len(noise):
                uses, first = uses + 1, 0
        if subwords:
            hand_back(target, width, parts[edges[rows[start]] : edges[rows[start] + 1]], mean, original)
