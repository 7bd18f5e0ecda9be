"""Figures draw the numbers in their tables, and the conclusion in each title follows from that table."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from wordplus.showing import plots, static_study
from wordplus.showing.figures import FIGURES, RANK
from wordplus.showing.outputs import brief, effect
from wordplus.storage import paths

plt.switch_backend("agg")

TABLE = pd.DataFrame(
    [("p", "u", "a", 2, 0.1, 0.0, 0.3), ("p", "v", "a", 2, -0.2, -0.5, -0.1), ("p", "u", "b", 1, 0.4, 0.2, 0.45),
     ("q", "v", "b", 1, 0.7, 0.6, 0.9)],
    columns=["panel", "hue", "row", "x", "difference", "low", "high"],
)  # fmt: skip


@pytest.fixture(autouse=True)
def closed_afterwards():
    yield
    plt.close("all")


def marked(axes):
    return [line for line in axes.lines if line.get_marker() != "None"]


def test_dots_stand_at_their_values_in_their_own_row_colour_and_panel():
    found = []
    for axes in plots.dots(TABLE, "row", "x", "hue", "panel"):
        names = [label.get_text() for label in axes.figure.axes[0].get_yticklabels()]
        for line, bars in zip(marked(axes), axes.collections, strict=True):
            for (value, height), ((low, at), (high, _)) in zip(line.get_xydata(), bars.get_segments(), strict=True):
                assert at == height
                found.append((axes.get_title(), line.get_label(), names[round(height)], value, low, high))
    assert sorted(found) == sorted(TABLE.drop(columns="x").itertuples(index=False, name=None))


def test_curves_pass_through_their_values_in_order():
    first, second = plots.curves(TABLE, "x", "y", "hue", "panel")
    assert {line.get_label(): line.get_xydata().tolist() for line in marked(first)} == {
        "u": [[1, 0.4], [2, 0.1]],
        "v": [[2, -0.2]],
    }
    assert set(map(tuple, first.collections[0].get_paths()[0].vertices)) == {(1, 0.2), (1, 0.45), (2, 0), (2, 0.3)}
    assert second.collections[0].get_segments()[0].tolist() == [[1, 0.6], [1, 0.9]]


def test_a_panel_without_scores_is_left_out():
    partly = TABLE.assign(difference=TABLE["difference"].where(TABLE["panel"] == "p"))
    assert [axes.get_title() for axes in plots.curves(partly, "x", "y", "hue", "panel", log=True)] == ["p"]


def test_a_row_without_an_interval_says_so():
    row = {"view": "a", "set": "b", "difference": 0.02, "low": np.nan, "high": np.nan, "n": 30, "total": 31}
    assert brief(pd.DataFrame([row]), "view", "set").loc["a", "b"] == "+0.020 n=30, too few pairs for an interval"
    assert effect(row | {"caveat": "why"}) == "+0.020 (why), n = 30 of 31"


def test_a_brief_table_keeps_the_order_of_its_rows():
    steps = [("a", "x"), ("a", "y"), ("b", "y"), ("b", "x")]
    table = pd.DataFrame(steps, columns=["search", "added"]).assign(set="s", score=0.5, low=0.4, high=0.6, n=30)
    assert list(brief(table, ["search", "added"], "set").index) == steps


@pytest.mark.parametrize("name", FIGURES)
def test_a_study_figure_draws_its_table(name):
    table = FIGURES[name].table()
    lines = [line for axes in FIGURES[name].draw(table) for line in marked(axes)]
    drawn = [line.get_xdata() if line.get_linestyle() == "None" else line.get_ydata() for line in lines]
    expected = table["difference" if "difference" in table else "score"]
    np.testing.assert_array_equal(np.sort(np.concatenate(drawn)), np.sort(expected))


def every(table, rows, condition):
    chosen = table.query(rows)
    return len(chosen) > 0 and chosen.eval(condition).all()


def wide(table, index, columns):
    return table.pivot_table("difference" if "difference" in table else "score", index, columns)


def headline(table):
    yield table.groupby(["task", "rival"]).size().tolist() == [4] * 8
    yield every(table, "task in ['analogies of places', 'related words (MEN)']", "low > 0")
    yield every(table, "task == 'analogies of grammar'", "high < 0")
    yield every(table, "benchmark == 'simlex999'", "difference < 0 and (high < 0 or text == 'news')")


def speed(table):
    yield (wide(table, "window", "trainer").eval("gensim / fast") > 4).all()


def views(table):
    yield every(table, "benchmark in ['google-raw semantic', 'sts2013', 'men']", "low > 0")
    on_grammar = table.query("benchmark == 'google-raw syntactic'").nsmallest(2, "difference")
    yield set(on_grammar["second"]) == {"concat", "centred concat"} and (on_grammar["high"] < 0).all()


def typical_topical(table):
    yield every(table, "benchmark in ['simlex999', 'bless-kind']", "low > 0")
    yield every(table, "benchmark == 'bless-topical'", "high < 0")


def spectrum(table):
    first, second = (wide(table.query(f"component == {k}"), "preset", "view") for k in (1, 2))
    yield (first > 5 * second)[["target", "context"]].all(axis=None)
    yield (first["sum"] < first[["target", "context"]].min(axis=1) / 2).all()


def pc_removal(table):
    yield every(table, "benchmark == 'google-raw' and first == 'target-pc'", "low > 0 and difference < 0.02")
    yield every(table, "first == 'sum-pc'", "difference < 0")


def replication(table):
    lead = wide(table.query("text != 'classic'"), ["benchmark", "text"], "view").eval("sum - target")
    yield (lead[["google-raw semantic", "sts2013"]] > 0).all()
    yield (lead["google-raw syntactic"] < 0).all()


def baselines(table):
    scores = wide(table, "view", "benchmark")
    yield set(scores[["google-raw semantic", "google-raw syntactic", "men"]].idxmax()) == {"spacy-en"}
    yield scores.loc["sum", "sts2013"] > scores.loc["spacy-en", "sts2013"]


def gain(table):
    both = wide(table, ["benchmark", "text"], "second")
    explained = 1 - both["centred target"] / both["target"]
    yield explained["men"].between(0.2, 0.7).all() and (explained["google-raw semantic"] < 0.2).all()


def sensitivity(table):
    gains = wide(table.query("benchmark.str.startswith('google')"), ["benchmark", "text"], "preset")
    yield (gains["author"] > gains["paper"] + 0.1).all()
    yield every(table, "preset == 'author' and benchmark in ['stsb-1118', 'sts2012']", "high < 0")


def settings(table):
    gains = table.query("benchmark == 'google syntactic' and second == 'target' and difference > 0")
    yield set(gains["setting"]) == {"sides = left", "window = 10"} and (gains["low"] > 0).all()


def size(table):
    men = wide(table.query("benchmark == 'men'"), "tokens", "second")
    yield men["target"].is_monotonic_decreasing and (men["target"] > men["centred target"]).all()
    yield np.ptp(men["centred target"]) < np.ptp(men["target"]) / 4


def frequency(table):
    for _, rows in table.sort_values(RANK).groupby("text"):
        semantic, syntactic = (rows[rows["benchmark"].str.endswith(half)] for half in ("semantic", "syntactic"))
        yield semantic["difference"].iloc[-1] == semantic["difference"].min()
        yield syntactic["difference"].is_monotonic_increasing and syntactic["high"].iloc[0] < 0


def mirror(table):
    gains = wide(table, ["benchmark", "text"], "first")
    grammar = gains.loc[["google syntactic", "bats syntactic"]]
    yield grammar.eval("`positive half` < `centred sum` < 0 < `two seeds`").all()
    yield every(table, "benchmark.str.endswith('syntactic') and first.str.endswith('half')", "high < 0")
    yield gains.loc["google semantic"].eval("`centred sum` > 2 * (`positive half` + `two seeds`)").all()


def dial(table):
    for _, gains in wide(table, ["text", "beta"], "benchmark").groupby("text"):
        yield gains["bless-kind"].is_monotonic_increasing and gains["simlex999"].is_monotonic_increasing
        yield gains["men"].max() < 0.005 and (gains["men"].iloc[[0, -1]] < 0).all()


def adaptive(table):
    yield table["text"].nunique() == 6 and not (table["high"] < 0).any()
    yield every(table, "task.str.contains('grammar') or task == 'sentences'", "low > 0")


def second_matrix(table):
    yield every(table, "tokens <= 300_000 and task == 'BATS grammar'", "high < -0.1")
    yield every(table, "tokens <= 300_000 and task != 'sentences'", "low < 0")
    yield every(table, "tokens > 300_000 and task.str.contains('grammar')", "difference > -0.05")
    yield every(table, "tokens > 300_000 and task == 'analogies of places'", "low > 0.05")


def languages(table):
    grammar = table.query("test == 'grammar analogies' and model == 'subwords'").set_index("language")
    yield set(grammar.index) == {"English", "Croatian"} and (grammar["high"] < -0.05).all()
    yield grammar.loc["English", "low"] < grammar.loc["Croatian", "difference"] < grammar.loc["English", "high"]


def layers(table):
    scores = wide(table, ["model", "layer"], "form")
    by_model = scores.groupby("model")
    yield (by_model.last() < by_model.max()).all(axis=None)
    model, layer = scores.eval("standardised - raw").idxmax()
    yield (model, layer) == by_model["raw"].diff().idxmin()


def layers_by_language(table):
    curves = table.set_index("layer").groupby(["model", "language"])["score"]
    depth = curves.idxmax() / table.groupby(["model", "language"])["layer"].max()
    yield (depth > 0.45).all() and (depth > 0.5).mean() > 0.8 and (depth < 1).mean() > 0.5


def ratios(table):
    for _, near in table.query("0.5 <= ratio <= 2").groupby(["language", "parts"]):
        at_the_papers = near.iloc[(near["ratio"] - 0.7 / 0.65).abs().argmin()]
        yield near["score"].between(at_the_papers["low"], at_the_papers["high"]).all()


def ablations(table):
    yield every(table, "without == 'stop words'", "high < 0")
    yield every(table, "without == 'edit distance' and subtask == 'subtask 2'", "high < 0")
    others = "without not in ['stop words', 'punctuation', 'digits', 'case', 'edit distance', 'all features']"
    yield every(table, others, "difference > -0.001")


def justmasters(table):
    yield every(table, "rival == 'BERT large alone'", "0 < difference < 0.025")
    yield every(table, "rival == 'weights 1:1'", "-0.005 < low and high < 0.005")


def static_parts(table):
    yield table["language"].nunique() == 3 and (table["low"] < 0).all()


def parts(table):
    closest = table.groupby("language")["difference"].min()
    yield len(closest) == 4 and (closest < 0.02).all()


def systems(table):
    lead = wide(table, ["language", "subtask"], "system").eval("pair - baseline")
    yield len(lead) == 8 and list(lead[lead < 0].index) == [("fi", "subtask 1")]


def compute(table):
    cost = table.pivot_table("GFLOP per word piece", "language", "system")
    for language, winner in wide(table, "language", "system").idxmax(axis=1).items():
        yield round(cost.loc[language, winner] / cost.loc[language, "baseline"]) in (4, 5)


def signals(table):
    bands = table[table["signal"].str.endswith("third")]
    scores = wide(bands.join(bands["signal"].str.partition(": ").add_prefix("part")), ["set", "part0"], "part2")
    yield (scores.loc["scws"] > 0.5).all(axis=None)
    yield scores.loc["wic"].eval("`lower third` < `middle third` and `lower third` < `upper third`").all()


def usages(table):
    yield set(table["set"]) >= {"mcl-wic-test", "am2ico-test", "nordiachange"} and (table["low"] > 0).all()


# By title, so that a new conclusion needs a new check.
CHECKS = {
    "The sum gains on places and related words, and loses on grammar and strict similarity": headline,
    "On 17M tokens and two threads, training is over four times as fast as gensim's": speed,
    "The sum leads on places, STS 2013 and related words, and concatenation on grammar": views,
    "Within-matrix terms favour words of one type, and cross terms words of one topic": typical_topical,
    "One direction dominates each matrix, and the sum cancels most of it": spectrum,
    "On analogies, removing the first component helps target vectors a little, and never helps the sum": pc_removal,
    "On the four large corpora, the sum leads on places and STS 2013, and trails on grammar": replication,
    "spaCy's vectors lead on Google's analogies and related words, and our sum on STS 2013": baselines,
    "Centring explains part of the gain on MEN, but little of that on semantic analogies": gain,
    "With the author's settings, the sum gains far more on analogies, and loses on two sets of sentences": sensitivity,
    "The sum gains on grammar only with a one-sided or a very wide window": settings,
    "With more text the gain on MEN shrinks, towards what centring does not explain": size,
    "By the paper's rule, the rarest words gain least on places, and frequent words lose most on grammar": frequency,
    "Target vectors from the adaptive preset beat gensim's on grammar and sentences, and never clearly lose": adaptive,
    "With little text the second matrix costs much grammar; with more it costs little, and gains on places": (
        second_matrix
    ),
    "Discarding directions loses on grammar, even at random, and does not give the sum's gain on places": mirror,
    "Turning the dial up favours words of one kind; relatedness is best near the sum": dial,
    "With subwords, the sum loses about as much on grammar in Croatian as in English": languages,
    "The last layer is not the best, and standardising helps most where raw cosines collapse": layers,
    "Changes in similarity show best in the upper layers, usually short of the last": layers_by_language,
    "The ensemble gains little over BERT large alone, and nothing over equal weights": justmasters,
    "No view makes a clearly better part than the target vectors": static_parts,
    "In every language, one model alone comes close to 'best' on at least one subtask": parts,
    "Scores are flat around 0.7 : 0.65, with or without scaling the parts": ratios,
    "Removing stop words hurts; of the features, only edit distance adds anything": ablations,
    "Our system 'pair' scores above the baseline in seven tests of eight, and below it on Finnish subtask 1": systems,
    "On subtask 2, the highest scores take about four to five times the baseline's arithmetic": compute,
    "Our system 'usage', which learned from labels, is ahead of the best multilingual layer, which did not": usages,
    "Any layer can rate two words (SCWS), but deeper ones tell senses apart (WiC)": signals,
}


@pytest.mark.parametrize("name", FIGURES)
def test_a_titles_conclusion_holds_in_its_table(name):
    held = [bool(part) for part in CHECKS[FIGURES[name].title](FIGURES[name].table())]
    assert held and all(held), held


def test_the_notebooks_draw_the_study_only_through_these_figures():
    text = "".join(path.read_text("utf-8") for path in paths.bundled("notebooks").glob("*.ipynb"))
    assert set(re.findall(r'study_figure\(\\"([\w-]+)', text)) == set(FIGURES) and '\\"study-' not in text
    assert {path.stem for path in paths.bundled("figures").glob("*.png")} == set(FIGURES)


def test_a_claims_evidence_is_found_by_number_or_refused():
    assert set(static_study.evidence(5)["contrast"]) == {"sum-pc − sum"}
    with pytest.raises(ValueError, match="Unknown claim"):
        static_study.evidence(99)
