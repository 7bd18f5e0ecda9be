"""wp.system("pair") and "small": their arithmetic, their data, and their search."""

import numpy as np
import pandas as pd
import pytest

import wordplus as wp
from wordplus.contextual import level_change, opposites
from wordplus.experiments import developing_pair
from wordplus.experiments.regression import Regression
from wordplus.scoring.benchmark_files import pair_key
from wordplus.scoring.development import read_apart, simlex_pairs

FIXED, MOVING = "MiniLM: words alone", "MiniLM: upper half"


@pytest.fixture
def by_hand(tmp_path):
    recipe = {
        "opposites": "listed",
        "level": {"intercept": 4, "weights": {FIXED: 10}, "means": {FIXED: 0.5}},
        "change": {"intercept": 0, "weights": {MOVING: 5}, "means": {MOVING: 0.1}},
    }
    level_change.store(tmp_path / "pair.json", {"english": recipe}, {})
    return level_change.LevelAndChange("english", "en", path=tmp_path / "pair.json")


def test_the_level_sets_the_mean_and_the_change_sets_the_difference(by_hand):
    measured = pd.DataFrame({FIXED: [0.7, 0.7], MOVING: [0.2, 0.6]})
    np.testing.assert_allclose(by_hand.both_contexts(by_hand.level(measured, np.zeros(2)), measured), [5, 7])


def test_opposites_fall_to_the_average_and_never_rise_to_it(by_hand):
    measured = pd.DataFrame({FIXED: [0.9, 0.9, 0.3]})
    np.testing.assert_allclose(by_hand.level(measured, np.array([1, 0.5, 1])), [4, 6, 2])


def test_wordnet_lists_inflected_opposites_but_not_synonyms(needs):
    needs("wordnet")
    pairs = [("hot", "cold"), ("Bought", "sold"), ("car", "automobile"), ("xqz", "cold")]
    assert opposites.listed(pairs).tolist() == [1, 1, 0, 0]


def test_no_simlex_pair_is_fitted_on(needs):
    needs("scws")
    barred, different, same = simlex_pairs(), read_apart("scws"), read_apart("scws-same-word")
    assert pair_key("new", "old") in barred and barred.isdisjoint(different["group"])
    assert len(same) == 241 and 1700 < len(different) < 1762


def test_the_search_gives_the_level_to_the_words_and_the_change_to_the_context():
    words, context, noise = np.random.default_rng(0).normal(size=(3, 600))
    data = pd.DataFrame({"set": "rated", "group": np.arange(600), "gold": 5 + 2 * words + 0.5 * context})
    measured = pd.DataFrame({FIXED: words, MOVING: words + context, "MiniLM: lower third": words + 0.1 * noise})
    recipe = developing_pair.search_recipes(data, measured)[0]["small"]
    assert recipe["change"]["weights"] == {MOVING: pytest.approx(0.5, abs=0.01)}
    assert FIXED in recipe["level"]["weights"]


def test_small_rates_opposites_below_synonyms_and_ignores_the_order_of_contexts():
    small, pairs = wp.system("small", precision="float32"), wp.read_pairs("examples-en").head(3)
    opposed = small.similarity("The left tap runs <strong>hot</strong> and the right tap runs <strong>cold</strong>.")
    alike = small.similarity("He parked the <strong>car</strong>, the finest <strong>automobile</strong> in town.")
    assert 0 < opposed < alike - 1 < 9
    swapped = pairs.rename(columns={"context1": "context2", "context2": "context1"})
    np.testing.assert_allclose(small.predict(pairs)["change"], -small.predict(swapped)["change"], atol=1e-3)


def test_a_first_set_that_counts_for_half_is_not_outvoted():
    random = np.random.RandomState(0)
    measured = pd.DataFrame(random.normal(size=(4000, 2)), columns=["a", "b"])
    sets = np.repeat(list("wxyz"), 1000)
    data = pd.DataFrame({"set": sets, "group": range(4000), "gold": measured["a"].where(sets == "w", measured["b"])})
    for counts_half, ratio in [(False, 3), (True, 1)]:
        weights = Regression(data, measured, first_counts_half=counts_half).recipe(["a", "b"])["weights"]
        assert weights["b"] / weights["a"] == pytest.approx(ratio, rel=0.15)
