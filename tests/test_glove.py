from collections import Counter

import numpy as np
import pytest
import torch

import wordplus as wp
from wordplus.static.trainers import glove


@pytest.mark.parametrize("at_once", [50, 10**6])
def test_the_counts_are_those_of_a_plain_loop_however_they_are_shared_out(monkeypatch, at_once):
    monkeypatch.setattr(glove, "_PAIRS_AT_ONCE", at_once)
    random = np.random.default_rng(0)
    passages = [random.integers(0, 12, length).tolist() for length in (1, 2, 30, 9)]
    expected = Counter()
    for passage in passages:
        for i, j in np.ndindex(len(passage), len(passage)):
            if 0 < abs(i - j) <= 3:
                expected[passage[i], passage[j]] += 1 / abs(i - j)
    rows = np.array([-1, *(row for passage in passages for row in [*passage, -1])], np.int32)
    pairs = np.concatenate(list(glove._pairs(rows, 12, 3, random))).tolist()
    assert len(pairs) == len(expected) and {(a, b): count for a, b, count in pairs} == pytest.approx(expected)


@pytest.mark.parametrize("count", [0.5, 40])
def test_a_step_is_adagrads_on_autograds_gradient(count):
    random = np.random.default_rng(0)
    matrix = random.normal(0, 0.3, (4, 32)).astype(np.float32)
    biases, squares = random.normal(size=4), 1 + random.random((4, 2))
    rows, offsets = (torch.tensor(values, requires_grad=True) for values in (matrix, biases))
    error = rows[1] @ rows[2] + offsets[1] + offsets[2] - np.log(count)
    (min(1, count / 10) ** 0.75 * error**2 / 2).backward()
    for_rows, for_biases = 0.05 * rows.grad.numpy(), 0.05 * offsets.grad.numpy()
    expected = [
        matrix - for_rows / squares[:, :1] ** 0.5,
        biases - for_biases / squares[:, 1] ** 0.5,
        squares + np.c_[(for_rows**2).mean(axis=1), for_biases**2],
    ]
    glove.train_pairs(np.array([(1, 0, count)], glove.PAIR), matrix, biases, squares, 32, 0.05)
    for found, right in zip([matrix, biases, squares], expected, strict=True):
        np.testing.assert_allclose(found, right, atol=1e-6)


def test_it_learns_topics_repeatably_and_leaves_no_files(two_topics, empty_home):
    text = wp.Corpus.from_texts([f"{line} rare{number}" for number, line in enumerate(two_topics)] + ["a1 b1"] * 3)
    model, again = (wp.train(text, trainer="glove", dim=10, workers=1) for _ in range(2))
    assert len(model.words) == 40 and np.array_equal(model.target, again.target)
    assert {word[0] for word in model.view("sum").neighbours("a3").index} == {"a"}
    assert (model.recipe["window"], model.ngrams) == (10, None) and "negative" not in model.recipe
    assert [path.name for path in empty_home.iterdir()] == ["cache"]


def test_what_it_cannot_do_is_refused(two_topics):
    with pytest.raises(wp.InputError, match="subwords cannot be set"):
        wp.train(wp.Corpus.from_texts(two_topics), trainer="glove", subwords=True)
    with pytest.raises(wp.InputError, match="no two words met"):
        wp.train(wp.Corpus.from_texts(["a", "b"] * 9), trainer="glove")
