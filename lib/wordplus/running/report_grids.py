"""The scores of a stage's jobs side by side, as one table and one figure."""

import io
import textwrap
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from wordplus.running import manifests
from wordplus.scoring.scoreboard import is_part
from wordplus.storage import tables

_MOST_SERIES = 3
_MOST_SETTINGS = 20
_LABEL_WIDTH = 28  # letters; a setting such as a corpus's path would otherwise leave no room for the panels
_OWN_ITEMS = ("language", "pairs", "usages")  # settings that change what is scored, and so have no best
_WARNING = (
    "A star marks the highest score in its column, for that test. It was picked on the same items that score it, so it "
    "flatters itself: confirm a choice on other items before you report it. Where n differs, so do the items."
)


class Grid(NamedTuple):
    html: str
    figure: bytes  # PNG


def _scores(out: Path, jobs: list[manifests.Entry]) -> pd.DataFrame:
    """Columns `setting`, `test` and `series`, beside each score and its interval."""
    rows = []
    for job in jobs:
        setting = job["title"].removeprefix(f"{job['stage']} ")
        own_items = "".join(f", {value}" for name, value in job["labels"].items() if name in _OWN_ITEMS)
        for name in ("tables/scores.csv", "tables/systems.csv"):
            if name in job["files"]:
                for row in tables.read_csv(manifests.folder_of(out, job) / name).to_dict("records"):
                    test = row.get("benchmark", row.get("subtask", "score"))
                    series = row.get("view", row.get("system", "score"))
                    rows.append(row | {"setting": setting, "test": f"{test}{own_items}", "series": str(series)})
    scores = pd.DataFrame(rows, columns=["setting", "test", "series", "score", "low", "high", "n"])
    for column in ("score", "low", "high", "n"):
        scores[column] = pd.to_numeric(scores[column], errors="coerce")
    return scores.dropna(subset="score").drop_duplicates(["setting", "test", "series"])


def _cell(row: pd.Series) -> str:
    text = f"{row['score']:.3f}"
    if row["is best"]:
        text += " ★"
    if pd.notna(row["low"]):
        text += f" [{row['low']:.3f}, {row['high']:.3f}]"
    if pd.notna(row["n"]):
        text += f" n={row['n']:,.0f}"
    return text


def _table(scores: pd.DataFrame) -> str:
    by_column = scores.groupby(["test", "series"])["score"]
    scores["is best"] = (scores["score"] == by_column.transform("max")) & (by_column.transform("size") > 1)
    cells = scores.assign(cell=scores.apply(_cell, axis=1))
    wide = cells.pivot_table("cell", ["test", "setting"], "series", "first", sort=False).rename_axis(columns=None)
    in_order = wide.reset_index().sort_values("test", kind="stable")
    return in_order.to_html(index=False, na_rep="", border=0, justify="left")


def _figure(scores: pd.DataFrame) -> bytes:
    from wordplus.showing import plots

    wrapped = scores.assign(setting=[textwrap.fill(setting, _LABEL_WIDTH) for setting in scores["setting"]])
    figure = plots.dots(wrapped, "setting", "score", "series", "test")[0].figure
    drawn = io.BytesIO()
    figure.savefig(drawn, format="png", dpi=plots.DPI)
    plots.plt.close(figure)
    return drawn.getvalue()


def compare(out: Path, jobs: list[manifests.Entry]) -> Grid | None:
    """None unless several jobs recorded scores. A large grid shows each test's highest."""
    scores = _scores(out, jobs)
    if scores["setting"].nunique() < 2:
        return None
    names = list(scores["series"].unique())
    series = ["target", "sum"] if "target" in names and "sum" in names else names[:_MOST_SERIES]
    scores = scores[scores["series"].isin(series) & ~is_part(scores["test"])]
    ranks = scores.groupby(["test", "series"])["score"].rank("first", ascending=False)
    shown = scores[ranks <= _MOST_SETTINGS].copy()
    html = f'<div class="table">{_table(shown)}</div><p>{_WARNING}</p>'
    if len(shown) < len(scores):
        html += f"<p>Only the {_MOST_SETTINGS} highest scores of each column and test are shown.</p>"
    return Grid(html, _figure(shown))
