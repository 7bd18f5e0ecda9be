"""Figures draw the numbers in their tables. The notebooks assert the conclusions in their titles."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from wordplus.showing import outputs, plots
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


@pytest.mark.parametrize(("panels", "rows"), [(3, 1), (4, 2), (5, 2), (7, 3)])
def test_many_panels_wrap_so_that_their_labels_stay_legible_in_a_notebook(panels, rows):
    table = pd.concat(TABLE.assign(panel=str(number)) for number in range(panels))
    for drawn in (plots.dots(table, "row", "x", "hue", "panel"), plots.curves(table, "x", "y", "hue", "panel")):
        figure = drawn[0].figure
        assert figure.axes == drawn and len(drawn) == panels
        assert drawn[0].get_gridspec().nrows == rows and figure.get_figwidth() < 9


def test_a_sentence_is_shown_as_prose_and_a_users_words_stay_text(monkeypatch):
    shown = []
    monkeypatch.setattr(outputs, "display", shown.append)
    outputs.conclusion("<b>$x$</b> & co")
    assert repr(shown[0]) == "<b>$x$</b> & co"
    assert shown[0]._repr_html_() == '<p class="tex2jax_ignore mathjax_ignore">&lt;b&gt;$x$&lt;/b&gt; &amp; co</p>'


def test_the_figures_folder_holds_only_what_a_notebook_draws():
    text = "".join(path.read_text("utf-8") for path in paths.bundled("notebooks").glob("*.ipynb"))
    drawn = re.findall(r'\\"study-([\w-]+)\\"', text)
    stored = {path.stem for path in paths.bundled("figures").glob("*.png")}
    assert stored and stored <= set(drawn)
