"""Skip-gram with negative sampling: the inner loop.

Every (word, neighbour) pair gets its own exact gradient step, as in gensim. The speed comes from
keeping one set of noise words in the processor's cache for `reuse` pairs in a row. Two things keep
that from costing quality:

- Pairs are visited offset by offset, not window by window, so those that share noise words involve
  different words, and no word is pushed away from the same noise twice.
- Noise words come from a golden-ratio sequence, not from independent draws, so each word gets its
  due number of turns, evenly spaced, where reuse would otherwise multiply the luck of the draw.
  Threads take stretches of one such sequence. With one each, the turns would bunch again.

With subwords, a word's target vector is the mean of its parts. Its pairs train a copy of that mean, and each part
then gets the copy's whole change. fastText hands every pair's change to every part, which moves their mean just as
far, but costs some forty more rows for each pair. A position's pairs then come in a row, so they take turns among
several sets of noise words.

All rows lie in one flat float32 array, padded to `width`, a multiple of 16. `row_copies` says where a row starts.
"""

from typing import Any

import numpy as np
from numba import njit

from wordplus.static.trainers.row_copies import claim, home_of, merge, start_of
from wordplus.static.trainers.simd import LANES, compiled, fetch_add, load, prefetch, spread, store, total

ROWS = 6  # context rows in one fused step: the neighbour and five noise words
_STRETCH = 64  # positions whose pairs are listed together
_GOLDEN = (5**0.5 - 1) / 2
_GOLDEN_STEP = np.uint64(_GOLDEN * 2**64)
_SETS_AT_ONCE = 8  # of noise words, that a thread takes from the common sequence
_LIMIT = 6  # as in gensim, a score beyond this gives no update
_STEPS = 256  # table entries per unit of score
_SIGMOID = (1 / (1 + np.exp(_LIMIT - (np.arange(2 * _LIMIT * _STEPS + 1) + 0.5) / _STEPS))).astype(np.float32)

_inlined = njit(inline="always")


@_inlined
def _error(score: Any, label: Any, rate: Any) -> Any:
    """The step size for one context row, in every lane: rate × (label − σ(score)). A branch here would cost 5%."""
    entry = min(np.uint64(np.int64((score + np.float32(_LIMIT)) * np.float32(_STEPS))), np.uint64(len(_SIGMOID) - 1))
    return spread(rate * np.float32(abs(score) < _LIMIT) * (label - _SIGMOID[entry]))


@_inlined
def _push(matrix: Any, at: Any, error: Any, word: Any) -> Any:
    """Move 16 columns of a context row, and return their pull on the word."""
    row = load(matrix, at)
    store(matrix, at, row + error * word)
    return error * row


@_inlined
def step(matrix: Any, width: Any, word: Any, rows: Any, rates: Any, label: Any) -> None:
    """One gradient step for a target row against six context rows. The first has `label`, the rest 0."""
    a, b, c, d, e, f = rows
    sa = sb = sc = sd = se = sf = spread(0.0)
    for i in range(0, width, LANES):
        v = load(matrix, word + i)
        sa += v * load(matrix, a + i)
        sb += v * load(matrix, b + i)
        sc += v * load(matrix, c + i)
        sd += v * load(matrix, d + i)
        se += v * load(matrix, e + i)
        sf += v * load(matrix, f + i)
    zero = np.float32(0)
    ea, eb, ec = (
        _error(total(sa), label, rates[0]),
        _error(total(sb), zero, rates[1]),
        _error(total(sc), zero, rates[2]),
    )
    ed, ee, ef = _error(total(sd), zero, rates[3]), _error(total(se), zero, rates[4]), _error(total(sf), zero, rates[5])
    for i in range(0, width, LANES):
        v = load(matrix, word + i)
        moved = v + _push(matrix, a + i, ea, v) + _push(matrix, b + i, eb, v) + _push(matrix, c + i, ec, v)
        moved = moved + _push(matrix, d + i, ed, v) + _push(matrix, e + i, ee, v) + _push(matrix, f + i, ef, v)
        store(matrix, word + i, moved)


@_inlined
def compose(matrix: Any, width: Any, parts: Any, mean: Any, original: Any) -> None:
    """Fill the rows `mean` and `original` with the mean of the parts."""
    share = spread(1 / len(parts))
    for i in range(0, width, LANES):
        summed, ahead = spread(0.0), min(i + 4 * LANES, width - LANES)
        for part in parts:
            summed += load(matrix, part + i)
            prefetch(matrix, part + ahead)
        store(matrix, mean + i, summed * share)
        store(matrix, original + i, summed * share)


@_inlined
def hand_back(matrix: Any, width: Any, parts: Any, mean: Any, original: Any) -> None:
    """Move each part as far as their mean has moved since `compose`."""
    for i in range(0, width, LANES):
        change = load(matrix, mean + i) - load(matrix, original + i)
        for part in parts:
            store(matrix, part + i, load(matrix, part + i) + change)


@compiled
def compose_all(matrix: Any, width: Any, parts: Any, edges: Any) -> None:
    """Put each word's target vector in place of its own row, which is no part of any other word."""
    for word in range(len(edges) - 1):
        compose(matrix, width, parts[edges[word] : edges[word + 1]] * np.int64(width), word * width, word * width)


@compiled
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


@compiled
def list_pairs(pairs: Any, targets: Any, contexts: Any, passages: Any, reach: Any, stretch: Any, offsets: Any) -> Any:
    """Fill `pairs` with the (word, neighbour) rows of one stretch, offset by offset. Returns their number."""
    start, stop = stretch
    count = 0
    for offset in offsets:
        for i in range(max(start, -offset), min(stop, len(targets), len(targets) - offset)):
            pairs[count, 0], pairs[count, 1] = targets[i], contexts[i + offset]
            count += (abs(offset) <= reach[i]) & (passages[i] == passages[i + offset])
    return count


@compiled
def draw_noise(noise: Any, names: Any, cumulative: Any, guide: Any, position: Any) -> Any:
    """Fill `noise` with names drawn by the cumulative distribution. Returns the sequence's new position."""
    for k in range(len(noise)):
        position += _GOLDEN
        position -= position >= 1
        row = guide[int(position * len(guide))]
        while cumulative[row] <= position:
            row += 1
        noise[k] = names[row]
    return position


@compiled
def train_block(
    rows: Any, parts: Any, edges: Any, context_rows: Any, ids: Any, row_of: Any, keep: Any, cumulative: Any, guide: Any,
    offsets: Any, negative: int, reuse: int, first_rate: float, last_rate: float, random: Any, common: Any,
) -> None:  # fmt: skip
    """Train on one block of ids. Word w's target vector is the mean of the rows `parts[edges[w] : edges[w + 1]]`.

    `common` holds the threads' place in the noise sequence, out of 2⁶⁴. For a single thread it is empty.
    """
    matrix, width = rows.matrix, rows.width
    subwords = len(parts) > len(context_rows)
    words, passages = subsample(ids, row_of, keep, random)
    targets, contexts = np.empty_like(words), np.empty_like(words)
    for i, word in enumerate(words):
        targets[i] = rows.spare if subwords else start_of(rows, parts[word])
        contexts[i] = start_of(rows, context_rows[word])

    stretch, sets = (1, len(offsets)) if subwords else (_STRETCH, 1)
    reach = 1 + (random.random(len(words)) * np.abs(offsets).max()).astype(np.int64)
    pairs = np.zeros((stretch * len(offsets) + 2, 2), np.int64)
    slots = (negative + ROWS) // ROWS * ROWS
    chosen, rates = np.zeros(slots, np.int64), np.zeros(slots, np.float32)
    noise, upcoming = np.zeros(sets * negative, np.int64), np.zeros(sets * negative, np.int64)
    noise_names, upcoming_names = np.zeros_like(noise), np.zeros_like(noise)
    position = draw_noise(upcoming_names, context_rows, cumulative, guide, random.random())
    draws, draws_at_once = 0, -(-_SETS_AT_ONCE // sets)
    uses, first = reuse, 0  # how often each set has served, and where the next one to serve begins
    share = -(-width // (LANES * reuse)) * LANES  # columns of the upcoming rows to prefetch with each pair
    part_starts, size = np.empty(len(parts), np.int64), 0  # of one word

    for start in range(0, len(words), stretch):
        rate = np.float32(first_rate + (last_rate - first_rate) * start / len(words))
        count = list_pairs(pairs, targets, contexts, passages, reach, (start, start + stretch), offsets)
        steps = rate * count / stretch  # for each position
        for word in words[start : start + stretch]:
            claim(rows, context_rows[word], steps)
            size = edges[word + 1] - edges[word]
            for k in range(size):
                part_starts[k] = claim(rows, parts[edges[word] + k], steps * (1 + negative))
        if subwords:
            compose(matrix, width, part_starts[:size], rows.spare, rows.spare + width)
        for p in range(count):
            if uses == reuse:
                for k in range(len(noise)):
                    # A noise word's steps all push one way, so other threads must see them at once.
                    merge(rows, noise_names[k])
                    noise_names[k] = upcoming_names[k]
                    noise[k] = merge(rows, noise_names[k])
                if len(common) and draws % draws_at_once == 0:
                    position = (fetch_add(common, np.uint64(draws_at_once * len(noise)) * _GOLDEN_STEP) >> 11) / 2**53
                position = draw_noise(upcoming_names, context_rows, cumulative, guide, position)
                uses, draws = 0, draws + 1
                for k in range(len(noise)):
                    upcoming[k] = home_of(rows, upcoming_names[k])
            for i in range(uses * share, min(uses * share + share, width), LANES):
                for k in range(negative):
                    prefetch(matrix, upcoming[first + k] + i)
            for i in range(0, width, LANES):
                prefetch(matrix, pairs[p + 2, 0] + i)
                prefetch(matrix, pairs[p + 2, 1] + i)

            chosen[0], rates[0] = pairs[p, 1], rate
            for k in range(1, negative + 1):
                chosen[k] = noise[first + k - 1]
                rates[k] = rate * np.float32(chosen[k] != chosen[0])  # the neighbour is never its own noise
            for k in range(negative + 1, slots):
                chosen[k] = chosen[0]  # spare slots, with a rate of 0
            for k in range(0, slots, ROWS):
                six = (chosen[k], chosen[k + 1], chosen[k + 2], chosen[k + 3], chosen[k + 4], chosen[k + 5])
                their_rates = (rates[k], rates[k + 1], rates[k + 2], rates[k + 3], rates[k + 4], rates[k + 5])
                step(matrix, width, pairs[p, 0], six, their_rates, np.float32(k == 0))
            first += negative
            if first == len(noise):
                uses, first = uses + 1, 0
        if subwords:
            hand_back(matrix, width, part_starts[:size], rows.spare, rows.spare + width)
