import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import wordplus as wp
from wordplus.scoring import benchmarks
from wordplus.scoring.metrics import METRICS
from wordplus.scoring.scoreboard import Scoreboard
from wordplus.storage import paths


def recased(space):
    """A cased vocabulary, in which some words come twice."""
    words = [word.title() if i % 3 else word for i, word in enumerate(space.words)]
    extra = [word.upper() for word in space.words[200:900] if word.isalpha() and len(word) > 1]
    return wp.Space(
        [*words, *extra],
        np.vstack([space.vectors, space.vectors[200:900][: len(extra)] + space.vectors[3000 : 3000 + len(extra)]]),
    )


@pytest.mark.parametrize("shape", [lambda space: space, recased], ids=["lower", "cased"])
def test_analogy_answers_equal_gensims(mini, shape):
    space = shape(mini.head(10_000).view("sum"))
    accuracy, sections = space.to_gensim().evaluate_word_analogies(paths.gensim_data("questions-words.txt"))
    result = wp.evaluate(space, "google")
    right = result.items[result.items["correct"]][list("abcd")].map(str.upper)
    assert sorted(right.itertuples(index=False, name=None)) == sorted(sections[-1]["correct"])
    assert (result.score, result.total) == (pytest.approx(accuracy), 19_544)


@pytest.mark.parametrize("shape", [lambda space: space, recased], ids=["lower", "cased"])
@pytest.mark.parametrize(("name", "file"), [("wordsim353", "wordsim353.tsv"), ("simlex999", "simlex999.txt")])
def test_word_pair_scores_equal_gensims(mini, shape, name, file):
    space = shape(mini.head(10_000).view("sum"))
    _, spearman, percent_unknown = space.to_gensim().evaluate_word_pairs(paths.gensim_data(file))
    result = wp.evaluate(space, name)
    assert (result.score, result.coverage) == pytest.approx((spearman[0], 1 - percent_unknown / 100), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "download", "size"),
    [
        ("u2", "analogy-mc", 228),
        ("u4", "analogy-mc", 432),
        ("stsb", "stsbenchmark", 1379),
        ("stsb-1118", "stsbenchmark", 1118),
        ("sts2013", "sts2013", 1500),
        ("men", "men", 3000),
        ("wordsim353-sim", "wordsim353", 203),
        ("wordsim353-rel", "wordsim353", 252),
        ("bats", "bats", 98_000),
    ],
)
def test_published_benchmarks_are_read_whole(needs, name, download, size):
    needs(download)
    assert len(benchmarks.load(name)) == size


def test_development_and_test_parts_share_no_pair():
    for name in ("google", "simlex999"):
        development, test = (benchmarks.load(f"{name}-{part}").items for part in ("dev", "test"))
        assert len(development) + len(test) == len(benchmarks.load(name))
        assert development.merge(test, on=["a", "b"]).empty


def test_choices_and_sentences_by_hand(write):
    space = wp.Space(["a", "b", "c", "d"], [[1, 0], [1, 1], [3, 0], [3, 2]])
    rows = "a,b,a,c,c,d,b\na,c,b,d,c,d,b\na,b,c,zzz,c,d,b\n"
    choices = wp.evaluate(space, wp.read_benchmark(write("q.csv", rows), "choice"))
    assert (choices.score, choices.n, choices.total, choices.unknown_as_wrong().score) == (0.5, 2, 3, 1 / 3)
    sentences = wp.evaluate(
        space, wp.read_benchmark(write("s.tsv", "A, c!\ta\t5\na b zzz\tc\t3\nzzz\ta\t1\n"), "sentences")
    )
    np.testing.assert_allclose(sentences.items["predicted"], [1, 2 / 5**0.5, np.nan])


@pytest.mark.parametrize("seed", range(5))
def test_weighted_metrics_equal_scipys_on_repeated_rows(seed):
    random = np.random.default_rng(seed)
    items = pd.DataFrame({"predicted": random.integers(0, 9, 60), "gold": random.integers(0, 2, 60)})
    weights = random.integers(0, 4, (1, 60))
    x, y = items.loc[items.index.repeat(weights[0])].to_numpy().T
    expected = {"Pearson": stats.pearsonr(x, y)[0], "Spearman": stats.spearmanr(x, y)[0], "AUC": roc_auc_score(y, x)}
    assert {name: METRICS[name](items, weights.astype(float))[0] for name in expected} == pytest.approx(expected)


def right_or_wrong(correct, groups=None, scored=True):
    groups = np.arange(len(correct)) if groups is None else groups
    return wp.Result("toy", "accuracy", pd.DataFrame({"correct": correct, "group": groups, "scored": scored}))


def test_intervals_match_theory_and_keep_pairs_whole():
    correct = np.arange(400) % 2 == 0
    assert right_or_wrong(correct).interval == pytest.approx((0.451, 0.549), abs=0.008)
    tenfold = right_or_wrong(correct.repeat(10), np.arange(400).repeat(10))
    assert tenfold.interval == pytest.approx((0.451, 0.549), abs=0.008)


def test_compare_agrees_with_a_paired_t_test_on_shared_items():
    random = np.random.default_rng(0)
    first = random.random(500) < 0.6
    second = first ^ (random.random(500) < 0.15)
    found = wp.compare(right_or_wrong(first), right_or_wrong(second, scored=np.arange(500) < 400))
    expected = stats.ttest_rel(first[:400].astype(float), second[:400].astype(float))
    assert found.n == 400
    assert found.interval == pytest.approx(expected.confidence_interval(), abs=0.003)
    assert found.p == pytest.approx(expected.pvalue, abs=0.03)


def test_seeds_that_disagree_widen_the_interval():
    runs = [right_or_wrong(np.arange(2000) < right) for right in (1000, 1100, 1500)]
    steady, unsteady = wp.compare([runs[1]] * 3, runs[0]), wp.compare(runs, runs[0])
    assert steady.interval[0] > 0 > unsteady.interval[0]


def test_different_benchmarks_cannot_be_compared(mini):
    with pytest.raises(wp.InputError, match="different items"):
        wp.compare(*(wp.evaluate(mini.view("sum"), name) for name in ("wordsim353", "simlex999")))


def test_a_scoreboard_uses_shared_items_and_skips_what_is_missing(mini, capsys):
    board = Scoreboard(["sat", "simlex999"])
    board.add("all", mini.view("sum"))
    board.add("few", mini.head(3000).view("sum"))
    everything, few = board.scores().to_dict("records")
    assert everything["score"] == few["score"] and everything["n"] == few["own_n"] < everything["own_n"]
    assert "Not run: sat" in capsys.readouterr().out
