"""Layers and weights are chosen on other rows than those that they predict."""

import numpy as np
import pandas as pd
import pytest

import wordplus as wp
from wordplus.experiments import own_model


def task_of(gold):
    rows = list(map(str, range(len(gold))))
    return own_model.Usages(pd.DataFrame({"word": rows, "sentence1": rows, "sentence2": "x", "score": gold}))


def test_the_layer_that_holds_the_answer_is_found_and_a_useless_model_gets_little_weight():
    random = np.random.default_rng(0)
    gold, (good, useless) = random.normal(size=300), random.normal(size=(2, 5, 300))
    good[3] += 2 * gold
    cosines = {"good": {"standardised": good}, "useless": {"standardised": useless}}
    chosen = own_model.final_choice(task_of(gold), cosines).set_index("model")
    assert chosen.loc["good", "layer"] == 3 and chosen.loc["good", "weight"] > 0.9
    values = own_model.held_out(task_of(gold), cosines)
    assert np.corrcoef(values["your ensemble"], gold)[0, 1] == pytest.approx(2 / 5**0.5, abs=0.04)


def test_a_folds_own_gold_does_not_move_its_values():
    random = np.random.default_rng(1)
    task, cosines = task_of(random.normal(size=50)), {k: {"standardised": random.normal(size=(40, 50))} for k in "ab"}
    own, before = task.folds == 0, own_model.held_out(task, cosines)["your ensemble"]
    task.gold = np.where(own, 100 * random.normal(size=50), task.gold)
    after = own_model.held_out(task, cosines)["your ensemble"]
    np.testing.assert_array_equal(before[own], after[own])
    assert not np.allclose(before[~own], after[~own])


def test_both_contexts_of_a_pair_share_a_fold():
    pairs = wp.read_pairs("examples-en")
    first, second = own_model.Pairs(pairs).folds.reshape(2, -1)
    assert (first == second).all() and len(set(first)) == 5
