"""Seeded simulations: a 95% interval must hold the true value 93% to 98% of the time."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import wordplus as wp
from wordplus.contextual.systems.recipes import onto_scale
from wordplus.scoring import benchmarks, uncertainty
from wordplus.scoring.metrics import METRICS
from wordplus.scoring.results import summarise
from wordplus.scoring.scoreboard import Scoreboard
from wordplus.scoring.verdicts import judge_cells


def two_systems(random, metric, pairs):
    """Two related systems on the same items. Each word pair gives two rows, which are related too."""

    def draw():
        return 0.8 * random.normal(size=pairs).repeat(2) + 0.6 * random.normal(size=2 * pairs)

    gold = draw()
    first = 0.6 * gold + 0.8 * draw()
    shared = {
        "gold": (gold > 0) * 1.0 if metric == "AUC" else gold,
        "group": np.arange(pairs).repeat(2),
        "scored": True,
    }
    if "by" in metric:
        shared["category"] = (shared["group"] >= pairs // 3) * 1
    return [
        wp.Result(
            "toy", metric, pd.DataFrame(shared | {"predicted": x, "correct": x > -0.4, "value": stats.norm.cdf(x)})
        )
        for x in (first, 0.7 * first + 0.5 * draw())
    ]


def coverage(draw, truth, trials):
    """How often a score's interval, and a difference's, holds the truth."""
    hits = np.zeros(2)
    for _ in range(trials):
        first, second = draw()
        for k, (low, high), value in [
            (0, first.interval, truth[0]),
            (1, wp.compare(first, second).interval, truth[0] - truth[1]),
        ]:
            hits[k] += low <= value <= high
    return hits / trials


def one_name_for_each_function():
    return list({function: name for name, function in METRICS.items()}.values())


def slow_if_by_set(metric):
    return pytest.param(metric, marks=[pytest.mark.slow] if metric == "Pearson by set" else [])


@pytest.mark.parametrize("metric", list(map(slow_if_by_set, one_name_for_each_function())))
@pytest.mark.parametrize(("pairs", "trials"), [(60, 600), pytest.param(24, 2000, marks=pytest.mark.slow)])
def test_each_metrics_intervals_cover_the_truth(metric, pairs, trials, monkeypatch):
    monkeypatch.setattr(uncertainty, "RESAMPLES", 300)
    if metric == "Pearson by set":  # it covers about 94%, and 600 trials are off by a point on average
        trials = 2500
    random = np.random.default_rng(0)
    truth = [result.score for result in two_systems(random, metric, 200_000)]
    found = coverage(lambda: two_systems(random, metric, pairs), truth, trials)
    assert found.min() >= 0.93 and found.max() <= 0.98, found


def analogies(random, pairs, categories, pair_effect):
    """Every ordered two of a category's pairs make a question. Some pairs are harder, and for one system more so."""
    first, second = np.nonzero(~np.eye(pairs, dtype=bool))
    offsets = pairs * np.arange(categories).repeat(len(first))
    items = pd.DataFrame(
        {"group": np.tile(first, categories) + offsets, "group2": np.tile(second, categories) + offsets}
    )
    ease, own = pair_effect * random.normal(size=(2, pairs * categories))
    luck, more_luck = random.normal(size=(2, len(items)))
    levels = [(ease, luck - 0.5), (0.8 * ease + 0.6 * own, 0.8 * luck + 0.6 * more_luck - 0.3)]
    return [
        wp.Result("toy", "accuracy", items.assign(category=offsets, scored=True, correct=right))
        for right in (0.5 * of_pair[items["group"]] + of_pair[items["group2"]] + rest > 0 for of_pair, rest in levels)
    ]


@pytest.mark.parametrize("pair_effect", [0.1, 1])
def test_intervals_for_two_pair_analogies_cover_the_truth(pair_effect):
    random, truth = (
        np.random.default_rng(0),
        stats.norm.cdf(np.array([-0.5, -0.3]) / (1 + 1.25 * pair_effect**2) ** 0.5),
    )
    found = coverage(lambda: analogies(random, 25, 4, pair_effect), truth, 600)
    assert found.min() >= 0.93 and found.max() <= 0.98, found


def test_the_variance_of_a_mean_equals_the_double_sum():
    items = analogies(np.random.default_rng(1), 8, 1, 2)[0].items.sample(40, random_state=0)
    groups, values = items[["group", "group2"]].to_numpy(), items["correct"].to_numpy(float)
    related = np.array([[bool(set(one) & set(other)) for other in groups] for one in groups])
    residuals = values - values.mean()
    assert uncertainty.variance_of_mean(items, values) == pytest.approx(
        residuals @ related @ residuals / (~related).sum()
    )


def rated(predicted, gold, groups=None):
    groups = np.arange(len(gold)) if groups is None else groups
    return wp.Result(
        "toy", "Spearman", pd.DataFrame({"predicted": predicted, "gold": gold, "group": groups, "scored": True})
    )


@pytest.mark.parametrize("groups", [np.zeros(60, int), np.maximum(np.arange(60) - 35, 0)], ids=["one", "one dominant"])
def test_rows_that_share_a_pair_get_no_interval(groups):
    gold, *predictions = np.random.default_rng(0).normal(size=(3, 60))
    first, second = (rated(predicted, gold, groups) for predicted in predictions)
    found = wp.compare(first, second)
    assert found.difference == pytest.approx(first.score - second.score)
    assert np.isnan([*first.interval, *found.interval, found.p]).all()
    assert all("an interval needs 20" in text and "nan" not in text for text in (repr(first), repr(found)))


def test_analogies_from_five_pairs_decide_nothing():
    wrong = analogies(np.random.default_rng(0), 5, 1, 0)[0].items.assign(correct=False)
    found = wp.compare(*[wp.Result("toy", "accuracy", wrong)] * 2)
    assert (found.n, found.groups) == (20, 5)
    assert judge_cells(pd.DataFrame([found.row()]).assign(expect="gain"), 0.01)["status"].item() == "unclear"


def test_answers_that_all_agree_are_not_certain():
    wrong = wp.Result("toy", "accuracy", pd.DataFrame({"correct": False, "group": range(100), "scored": True}))
    assert wrong.interval == pytest.approx(stats.binomtest(0, 100).proportion_ci(method="wilson"), abs=0.002)
    assert wp.compare(wrong, wrong).interval == pytest.approx((-0.03, 0.03), abs=0.001)


def test_an_interval_over_seeds_stays_within_the_metrics_range():
    gold = np.arange(25.0)
    row = summarise([rated(gold, gold), rated(np.roll(gold, 8), gold)])
    assert (row["low"], row["high"]) == (-1, 1)


def test_only_results_on_the_same_items_are_compared(mini, write):
    google, space = benchmarks.load("google").items, mini.head(3000).view("sum")
    files = [
        write(
            f"{name}.txt", google[google["category"] == name][list("abcd")].to_csv(sep=" ", index=False, header=False)
        )
        for name in ("family", "capital-common-countries")
    ]
    with pytest.raises(wp.InputError, match="different items"):
        wp.compare(*(wp.evaluate(space, wp.read_benchmark(path, "analogy")) for path in files))
    pairs = wp.read_pairs("examples-en")
    predictions = pd.DataFrame({"sim_context1": pairs["sim1"], "sim_context2": pairs["sim2"], "change": 1.0})
    rewritten = pairs.assign(context1=pairs["context1"] + " Indeed.")
    with pytest.raises(wp.InputError, match="different items"):
        wp.compare(*(wp.score_pairs(predictions, table)["subtask2"] for table in (pairs, rewritten)))


def test_files_of_one_name_are_two_benchmarks(mini, write):
    development = write("dev/pairs.csv", "cat,dog,8\ncat,car,1\nman,boy,6\n")
    test = write("test/pairs.csv", "sea,lake,8\nsea,king,1\nred,blue,6\nred,war,2\n")
    board = Scoreboard([f"similarity:{development}", f"similarity:{test}", f"similarity:{test}"])
    board.add("sum", mini.view("sum"))
    assert board.scores()[["n", "seeds"]].to_numpy().tolist() == [[3, 1], [4, 1]]


def test_a_large_benchmark_is_resampled_in_bounded_memory():
    items = pd.DataFrame({"group": range(400_000)})
    tracemalloc.start()
    next(uncertainty.resampled_weights(items))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 400 * len(items)


def test_predictions_keep_their_order_within_the_scale():
    values = np.linspace(-20, 30, 501)
    bent = onto_scale(values)
    assert (np.diff(bent) > 0).all() and bent[0] > 0 and bent[-1] < 10
    np.testing.assert_array_equal(bent[abs(values - 5) < 4.5], values[abs(values - 5) < 4.5])
