"""Threads train their own copies of the busiest rows, and lose nothing by it."""

import queue

import numpy as np
import pytest

import wordplus as wp
from wordplus.static.trainers import fast_trainer, row_copies


def copy_of(rows, name):
    start = row_copies.start_of(rows, name)
    return rows.matrix[start : start + rows.width]


def test_every_threads_change_reaches_the_shared_row_once():
    model, (one, other) = row_copies.allocate(5, 16, np.array([3, 1]), np.ones(2), workers=2)
    model[:] = np.arange(5)[:, None]
    for rows in (one, other):
        row_copies.merge_all(rows)
    copy_of(one, -2)[:] += 10
    copy_of(other, -2)[:] += 100
    copy_of(other, -1)[:] -= 0.5
    assert model[:, 0].tolist() == [0, 1, 2, 3, 4]
    for rows in (one, other, one, other):
        row_copies.merge_all(rows)
    np.testing.assert_array_equal(model, np.tile([[0], [0.5], [2], [113], [4]], 16))
    assert copy_of(one, -2)[0] == copy_of(other, -2)[0] == 113


def test_a_copy_is_merged_before_its_steps_pass_the_limit():
    model, (rows, _) = row_copies.allocate(2, 16, np.array([1]), np.array([5.0]), workers=2)
    shared = []
    for _ in range(5):
        start = row_copies.claim(rows, -1, 2)
        rows.matrix[start] += 1
        shared.append(model[1, 0])
    assert shared == [0, 0, 2, 2, 4]


@pytest.mark.parametrize("workers", [1, 2, 16, 1024])
def test_the_copies_are_of_the_busiest_rows_and_take_a_tenth_of_the_memory_at_most(workers):
    visits = np.random.default_rng(0).permutation(30_000).astype(float)
    copied = row_copies.busiest(visits, workers)
    assert visits[copied].tolist() == list(range(29_999, 29_999 - len(copied), -1))
    assert (len(copied) > 0) == (workers > 1) and 2 * len(copied) * workers <= 3_000


class InTurn:
    """For a pool of threads. With a plain queue, they take short turns, as if each had a core of its own."""

    map = staticmethod(map)

    def __init__(self, workers):
        pass

    def shutdown(self, cancel_futures):
        pass


@pytest.fixture
def learned(monkeypatch):
    monkeypatch.setattr(fast_trainer, "ThreadPoolExecutor", InTurn)
    monkeypatch.setattr(fast_trainer, "LifoQueue", queue.Queue)
    monkeypatch.setattr(fast_trainer, "_BLOCK", 512)
    monkeypatch.setattr(row_copies, "_MOST_MEMORY", 4)  # so that so small a model has many copies

    def products(workers, subwords, seed=1):
        """The dot products of the frequent words, which are what training fits."""
        text = wp.Corpus("sample", max_tokens=200_000)
        model = wp.train(text, dim=32, epochs=4, subwords=subwords, workers=workers, seed=seed).head(300)
        return (model.target @ model.context.T).ravel()

    return products


@pytest.mark.filterwarnings("ignore:The model has collapsed")
@pytest.mark.parametrize("subwords", [False, True])
def test_many_threads_learn_what_one_does_but_only_within_the_limit(learned, monkeypatch, subwords):
    alone = learned(1, subwords)

    def gap(workers, seed=1):
        return np.std(learned(workers, subwords, seed) - alone)

    between_seeds = gap(1, seed=2)
    assert max(gap(2), gap(3), gap(8), gap(16), gap(64)) < 1.25 * between_seeds
    monkeypatch.setattr(row_copies, "_UNSEEN_STEPS", 300)
    assert not gap(16) < 5 * between_seeds


def test_a_second_thread_leaves_the_context_rows_as_long_as_one_does(learned):
    """Noise steps that the other thread saw late made them over a third longer, and the sum then gained less."""
    text = wp.Corpus("sample", max_tokens=200_000)
    one, two = (wp.train(text, dim=64, epochs=3, workers=workers).context for workers in (1, 2))
    assert np.linalg.norm(two) == pytest.approx(np.linalg.norm(one), rel=0.06)
