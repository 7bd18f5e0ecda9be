"""Notebook 14 chooses layers and weights on other rows than those that they predict."""

import numpy as np
import pandas as pd
import pytest
import tiny_models
from helpers import definitions
from scipy import stats

import wordplus as wp
from wordplus.experiments.in_context import gold_and_folds


def notebook_with(gold, **layers):
    standardised = {model: pd.DataFrame(values.T) for model, values in layers.items()}
    readable = pd.concat(standardised, axis=1).notna().all(axis=1)
    folds = pd.Series(np.arange(len(gold)) % 5)
    return definitions("14", gold=pd.Series(gold), folds=folds, standardised=standardised, readable=readable)


def all_held_out(notebook):
    return pd.concat(notebook.held_out(fold) for fold in range(5)).sort_index()


def test_the_layer_that_holds_the_answer_is_found_and_a_useless_model_gets_little_weight():
    random = np.random.default_rng(0)
    gold = random.normal(size=300)
    good, useless = random.normal(size=(2, 5, 300))
    good[3] += 2 * gold
    notebook = notebook_with(gold, good=good, useless=useless)
    chosen = notebook.choose(notebook.readable)
    assert chosen.loc["good", "layer"] == 3 and chosen.loc["good", "weight"] > 0.9
    joined = all_held_out(notebook)["your ensemble"]
    assert np.corrcoef(joined, gold)[0, 1] == pytest.approx(2 / 5**0.5, abs=0.04)


def test_a_folds_own_gold_does_not_move_its_values():
    random = np.random.default_rng(1)
    notebook = notebook_with(random.normal(size=50), a=random.normal(size=(40, 50)), b=random.normal(size=(40, 50)))
    before = all_held_out(notebook)
    own = notebook.folds == 0
    notebook.gold[own] = 100 * random.normal(size=10)
    after = all_held_out(notebook)
    pd.testing.assert_frame_equal(before[own], after[own])
    assert not np.allclose(before[~own], after[~own])


def test_an_unreadable_target_has_no_value_and_does_not_spoil_the_choice():
    random = np.random.default_rng(2)
    gold = random.normal(size=50)
    layers = random.normal(size=(4, 50))
    layers[2] = gold
    layers[:, 7] = np.nan
    notebook = notebook_with(gold, mine=layers)
    assert notebook.choose(notebook.readable)["layer"].item() == 2
    assert np.flatnonzero(all_held_out(notebook)["mine"].isna()).tolist() == [7]


def test_both_contexts_of_a_pair_share_a_fold():
    pairs = wp.read_pairs("examples-en")
    gold, folds = gold_and_folds(pairs)
    first, second = folds.to_numpy().reshape(2, -1)
    assert (first == second).all() and len(set(first)) == 5
    assert gold[len(pairs)] == pairs["sim2"][0]
    with pytest.raises(wp.InputError, match="needs right answers"):
        gold_and_folds(pairs.drop(columns=["sim1", "sim2"]))


def test_a_trials_rival_gains_nothing_by_leaving_rows_out():
    development = pd.DataFrame({"model": ["picky", "whole"], "layer": 3, "score": [0.9, 0.7], "n": [50, 100]})
    assert definitions("14").best_rival(development.assign(total=100)) == ("whole", 3)


def test_a_trials_layers_are_scored_on_the_words_near_the_target(tmp_path):
    tiny_models.save(tmp_path / "tiny", kind="wordpiece")
    table = wp.read_usages("examples-en")
    padded = table.assign(sentence1=table["sentence1"] + " the" * 12)
    padded.to_csv(tmp_path / "near.csv", index=False)
    padded.assign(sentence1=padded["sentence1"] + " cat" * 30).to_csv(tmp_path / "far.csv", index=False)
    notebook = definitions("14", rivals=[str(tmp_path / "tiny")])
    (near,) = notebook.rival_layers(notebook.rivals, str(tmp_path / "near.csv")).values()
    expected = [stats.spearmanr(near[layer], table["score"]).statistic for layer in near.columns]
    assert notebook.score_development(str(tmp_path / "far.csv"))["score"].tolist() == pytest.approx(expected)
