"""The adaptive preset, and what own-corpus says of a model."""

import numpy as np
import pandas as pd
import pytest
from helpers import definitions

import wordplus as wp
from wordplus.static.settings import Settings

SCORES = pd.DataFrame({"benchmark": ["stability", "pairs.csv"], "n": [9, 60], "total": [500, 100]})
SCORES = SCORES.assign(view="sum", score=0.5, unseen=0)
own_corpus = definitions("10")


def cautions(model, scores):
    return list(own_corpus.cautions_about(model, scores))


def test_less_text_gets_more_passes_milder_subsampling_and_no_more_dimensions():
    rules = [Settings.for_size(tokens, "adaptive", {}) for tokens in [0, *np.geomspace(10, 1e11, 60)]]
    table = pd.DataFrame(map(vars, rules))
    assert table["epochs"].is_monotonic_decreasing and table["sample"].is_monotonic_decreasing
    assert table["dim"].is_monotonic_increasing and table[["epochs", "sample", "dim"]].nunique().min() > 1


@pytest.mark.filterwarnings("ignore:The model has collapsed")
def test_the_preset_follows_the_tokens_that_were_read_and_yields_to_named_settings():
    recipe = wp.train(wp.Corpus("sample", max_tokens=20_000), preset="adaptive", epochs=1).recipe
    rule = Settings.for_size(recipe["tokens"], "adaptive", {})
    assert (recipe["sample"], recipe["dim"], recipe["epochs"]) == (rule.sample, rule.dim, 1)
    assert rule != Settings.resolve("adaptive")


def test_a_novels_worth_of_text_collapses_the_papers_preset_but_not_the_adaptive():
    text = wp.Corpus("sample", max_tokens=120_000)
    with pytest.warns(UserWarning, match="collapsed"):
        fixed = wp.train(text, preset="paper", workers=1)
    adaptive = wp.train(text, workers=1)
    (caution,) = cautions(fixed, SCORES)
    assert "collapsed" in caution and not cautions(adaptive, SCORES)


def test_items_with_unseen_words_are_warned_of(mini):
    (unseen,) = cautions(mini, SCORES.assign(unseen=[0, 41]))
    assert "41 of the 60 scored items of pairs.csv" in unseen


def test_few_items_and_no_benchmark_are_warned_of(mini):
    (few,) = cautions(mini, SCORES.assign(n=12))
    assert "Only 12 of the 100 items of pairs.csv" in few
    assert "No benchmark was scored" in cautions(mini, SCORES.assign(score=[0.5, np.nan]))[0]


def test_agreement_between_seeds_never_helps():
    expected = {
        ("stability", "supports", 0.05): "the sum is steadier",
        ("stability", "contradicts", 0.005): "the sum is no steadier",
        ("stability", "contradicts", -0.05): "the sum is less steady",
        ("men", "supports", 0.05): "the sum helps",
        ("men", "contradicts", -0.05): "the sum does not help",
        ("men", "unclear", 0.05): "too uncertain to say",
    }
    rows = pd.DataFrame(list(expected), columns=["benchmark", "status", "high"]).itertuples()
    assert [own_corpus.in_words(row) for row in rows] == list(expected.values())


@pytest.mark.parametrize(
    ("statuses", "said"),
    [
        ({"supports"}, "helps"),
        ({"supports", "unclear"}, "helps on at least one benchmark"),
        ({"supports", "contradicts", "unclear"}, "helps on some benchmarks and not on others"),
        ({"contradicts", "unclear"}, "may or may not help: it is too uncertain to say"),
        ({"contradicts"}, "does not help"),
    ],
)
def test_the_conclusion_claims_no_more_than_every_benchmark_shows(statuses, said):
    assert own_corpus.overall(statuses) == said
