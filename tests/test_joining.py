"""Notebook 08 joins every two models, and its rule gives what joining them gives."""

import numpy as np
import pandas as pd
import pytest
import tiny_models
from helpers import definitions
from scipy import stats

import wordplus as wp
from wordplus.notebook import layer_cosines


@pytest.fixture(scope="module")
def notebook():
    return definitions("08")


@pytest.mark.parametrize("seed", range(5))
def test_the_rule_is_exact_for_pearson_whatever_the_ratings(notebook, seed):
    random = np.random.default_rng(seed)
    truth, one, other = random.uniform(-1, 9, (3, 3)) @ random.exponential(size=(3, 40))
    a, b, agreement = (stats.pearsonr(*two).statistic for two in [(one, truth), (other, truth), (one, other)])
    mixed = stats.zscore(one) + stats.zscore(other)
    assert notebook.joined_score(a, b, agreement) == pytest.approx(stats.pearsonr(mixed, truth).statistic)


def test_a_couple_has_an_equal_say_and_a_gain_over_each_part(notebook):
    table = wp.read_usages("examples-en")
    noise = np.random.default_rng(0).normal(size=(3, len(table)))
    values = {"quiet": table["score"] + noise[0], "loud": 100 * (table["score"] + 2 * noise[1]), "lost": noise[2]}
    results = {name: wp.score_usages(own, table) for name, own in values.items()}
    rows = pd.DataFrame(notebook.joinings(results)).set_index(["part", "partner"])
    assert len(rows) == 6
    for (part, partner), row in rows.iterrows():
        mixed = stats.zscore(values[part]) + stats.zscore(values[partner])
        alone, joined = (stats.spearmanr(one, table["score"]).statistic for one in (values[part], mixed))
        expected = [alone, joined - alone, stats.pearsonr(values[part], values[partner]).statistic]
        assert row[["part_score", "difference", "agreement"]].tolist() == pytest.approx(expected)


def test_static_vectors_compare_two_words_or_else_two_sentences(notebook):
    space = wp.Space(["bank", "river", "money"], np.array([[1, 0, 0], [0.6, 0.8, 0], [0, 0, 1]]))
    contexts = ["<strong>bank</strong> <strong>river</strong>", "<strong>money</strong> river <strong>bank</strong>"]
    pairs = pd.DataFrame([contexts], columns=["context1", "context2"])
    assert notebook.static_cosines(pairs, space) == pytest.approx([0.6, 0])
    usages = pd.DataFrame({"sentence1": ["<strong>bank</strong> money"], "sentence2": "<strong>bank</strong>"})
    assert notebook.static_cosines(usages, space) == pytest.approx([0.5**0.5])
    different = usages.assign(sentence2="<strong>river</strong>", is_one_word=False)
    assert notebook.static_cosines(different, space) == pytest.approx([0.6])


@pytest.mark.parametrize("read", [wp.read_pairs, wp.read_usages])
def test_stopping_early_leaves_the_lower_layers_as_they_are(tmp_path, read):
    tiny_models.save(tmp_path, kind="wordpiece")
    table = read("examples-en")
    lower, whole = (layer_cosines([str(tmp_path)], table, "en", "float32", up_to) for up_to in (0.5, 1))
    for key, layers in lower.items():
        assert 1 < layers.shape[1] < whole[key].shape[1]
        np.testing.assert_allclose(layers, whole[key][layers.columns], atol=1e-5)


def test_labels_become_scores_and_scws_keeps_only_different_words(needs):
    needs("scws", "wic")
    notebook = definitions("08", joined_rows=50)
    labelled, rated = notebook.open_set("wic-dev"), notebook.open_set("scws")
    assert len(labelled) == len(rated) == 50 and set(labelled["score"]) == {0, 1}
    assert all(len(set(words.split("\t"))) == 2 for words in rated["word"])
