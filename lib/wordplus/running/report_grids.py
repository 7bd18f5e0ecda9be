"""The scores of a stage's jobs side by side, as one table and one figure."""

import io
import textwrap
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from wordplus.running import manifests
from wordplus.running.manifests import Entry
from wordplus.scoring.scoreboard import is_part
from wordplus.storage import tables

_MOST_SERIES = 3
_MOST_ROWS = 200
_MOST_SENTENCES = 5
_LABEL_WIDTH = 28  # letters; a setting such as a corpus's path would otherwise leave no room for the panels
_OWN_ITEMS = ("language", "pairs", "usages")  # settings that change what is scored, and so have no best
WARNING = (
    "A star marks the highest score in its column, for that test. It was picked on the same items that score it, so it "
    "flatters itself: confirm a choice on other items before you report it. Where n differs, so do the items."
)


class Grid(NamedTuple):
    summary: str
    table: str  # HTML
    figure: bytes  # PNG
    figure_for_phone: bytes


def _scores(out: Path, jobs: Sequence[Entry]) -> pd.DataFrame:
    """Columns `setting`, `test` and `series`, beside each score and its interval."""
    parts = []
    for job in jobs:
        for path in (
            path for name in ("scores", "systems") for path in manifests.made_by(out, job, f"tables/{name}.csv")
        ):
            table = tables.read_csv(path)
            if "score" in table:
                own_items = [str(value) for name, value in job["labels"].items() if name in _OWN_ITEMS]
                test = table.get("benchmark", table.get("subtask", pd.Series("score", table.index))).astype(str)
                labels = {"setting": job["title"].removeprefix(job["stage"]).strip() or job["title"]}
                labels["test"] = test + "".join(f", {value}" for value in own_items)
                labels["series"] = table.get("view", table.get("system", pd.Series("score", table.index))).astype(str)
                numbers = table.reindex(columns=["score", "low", "high", "n"]).apply(pd.to_numeric, errors="coerce")
                parts.append(numbers.assign(**labels).dropna(subset="score"))
    if not parts:
        return pd.DataFrame()
    scores = pd.concat(parts, ignore_index=True).drop_duplicates(["setting", "test", "series"])
    names = list(scores["series"].unique())
    shown = ["target", "sum"] if {"target", "sum"} <= set(names) else names[:_MOST_SERIES]
    return scores[scores["series"].isin(shown) & ~is_part(scores["test"])]


def _summary(scores: pd.DataFrame) -> str:
    contested = scores[scores.groupby("test")["setting"].transform("nunique") > 1]
    highest = contested.loc[contested.groupby("test", sort=False)["score"].idxmax()].head(_MOST_SENTENCES)
    return " ".join(
        f"On {row['test']}, the highest score is {row['score']:.3f}, for {row['series']} with {row['setting']}."
        for row in highest.to_dict("records")
    )


def _table(scores: pd.DataFrame) -> str:
    by_column = scores.groupby(["test", "series"])["score"]
    is_best = (scores["score"] == by_column.transform("max")) & (by_column.transform("size") > 1)

    def cell(row: pd.Series) -> str:
        score = f"<strong>{row['score']:.3f} ★</strong>" if is_best[row.name] else f"{row['score']:.3f}"
        interval = f" [{row['low']:.3f}, {row['high']:.3f}]" if pd.notna(row["low"]) else ""
        return score + interval + (f" n={row['n']:,.0f}" if pd.notna(row["n"]) else "")

    names = scores[["test", "setting", "series"]].map(escape).assign(cell=scores.apply(cell, axis=1))
    wide = names.pivot_table("cell", ["test", "setting"], "series", "first", sort=False).rename_axis(columns=None)
    in_order = pd.concat(rows for _, rows in wide.groupby("test", sort=False))
    with pd.option_context("display.max_colwidth", None):
        return str(in_order.reset_index().to_html(escape=False, index=False, na_rep="", border=0, justify="left"))


def _figures(scores: pd.DataFrame) -> tuple[bytes, bytes]:
    from wordplus.showing import plots

    wrapped = scores.assign(setting=[textwrap.fill(setting, _LABEL_WIDTH) for setting in scores["setting"]])
    figure, drawn = plots.dots(wrapped, "setting", "score", "series", "test")[0].figure, io.BytesIO()
    figure.savefig(drawn, format="png", dpi=plots.DPI, metadata={"Software": None})
    plots.plt.close(figure)
    return drawn.getvalue(), b""


def compare(out: Path, jobs: Sequence[Entry]) -> Grid | None:
    """None unless several jobs recorded scores. A very large grid shows each test's highest."""
    scores = _scores(out, jobs)
    if scores.empty or scores["setting"].nunique() < 2:
        return None
    if len(scores) <= _MOST_ROWS:
        return Grid(_summary(scores), _table(scores), *_figures(scores))
    each = max(1, _MOST_ROWS // scores.groupby(["test", "series"]).ngroups)
    highest = scores[scores.groupby(["test", "series"])["score"].rank("first", ascending=False) <= each]
    note = f"<p>Only the {each} highest scores of each column and test are shown.</p>"
    return Grid(_summary(scores), note + _table(highest), *_figures(highest))
