"""The answers of a stage's jobs side by side: a verdict for each test, one figure and one table."""

import io
import textwrap
from collections import defaultdict
from html import escape
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from wordplus.running import manifests
from wordplus.scoring.answers import read_answers, standings
from wordplus.scoring.results import Result
from wordplus.showing import outputs, plots

_MOST_ROWS = 20
_LABEL_WIDTH = 28  # letters; a setting such as a corpus's path would otherwise leave no room for the panels
_WARNING = (
    f"<p>Each test shows up to {_MOST_ROWS} rows, on the items that all could score. The best was picked on the same "
    "items that score it, so it flatters itself: confirm a choice on other items before you report it. For trained "
    "vectors, an interval allows for the luck of training only if each setting has several seeds.</p>"
)

Contenders = dict[tuple[str, str], list[Result]]  # by setting and answer


class Grid(NamedTuple):
    html: str
    figure: bytes  # PNG


def _tests(out: Path, jobs: list[manifests.Entry]) -> list[Contenders]:
    """Answers meet only if their items are the same, whatever their benchmarks are called."""
    tests: dict[tuple[str, str, bytes], Contenders] = defaultdict(lambda: defaultdict(list))
    for job in jobs:
        for name, result in read_answers(manifests.folder_of(out, job)):
            test = (result.benchmark, result.metric, result.items["contexts"].to_numpy().tobytes())
            tests[test][job["title"].removeprefix(f"{job['stage']} "), name].append(result)
    return list(tests.values())


def _judged(contenders: Contenders) -> tuple[str, pd.DataFrame]:
    scored = {name: runs for name, runs in contenders.items() if pd.notna(runs[0].score)}
    table = standings(scored or contenders)  # type: ignore[arg-type]
    best = contenders[table["name"][0]][0]
    table["choices"] = [contenders[name][0].items.get("among", [0])[0] for name in table["name"]]
    table[["setting", "answer"]] = table["name"].tolist()
    table = table.assign(test=best.benchmark, name=table["setting"] + " (" + table["answer"] + ")")
    is_rival = table["setting"] != table["setting"][0]
    if not is_rival.any():
        verdict = f"Only {table['setting'][0]} was scored on these items, so there is no winner."
    elif table["choices"][0] < table["choices"].max() and not table["caveat"][0]:
        verdict = f"There is no winner: {table['name'][0]} scored highest, but chose its answers among fewer words."
    else:
        verdict = outputs.who_leads(table[is_rival | (table.index == 0)])
    for setting, name in sorted(contenders.keys() - scored):
        verdict += f" {setting} ({name}) has no score."
    return f"{best.benchmark}: {verdict}", table


def _table(scores: pd.DataFrame) -> str:
    leads = scores[["lead", "lead_low", "lead_high"]].set_axis(["difference", "low", "high"], axis=1)
    shown = scores[["test", "setting", "answer"]].copy()
    shown["score"] = [outputs.effect(row) for row in scores.to_dict("records")]
    shown["behind the best by"] = [outputs.worded(row) if row["difference"] else "" for row in leads.to_dict("records")]
    shown["items that it can score alone"] = scores["own_n"]
    return f'<div class="table">{shown.to_html(index=False, border=0, justify="left")}</div>'


def _figure(scores: pd.DataFrame) -> bytes:
    wrapped = scores.assign(setting=[textwrap.fill(setting, _LABEL_WIDTH) for setting in scores["setting"]])
    figure = plots.dots(wrapped, "setting", "score of each setting's best answer", "answer", "test")[0].figure
    drawn = io.BytesIO()
    figure.savefig(drawn, format="png", dpi=plots.DPI)
    plots.plt.close(figure)
    return drawn.getvalue()


def compare(out: Path, jobs: list[manifests.Entry]) -> Grid | None:
    """None unless the stage has several jobs, and they name answers."""
    if len(jobs) < 2 or not (tests := _tests(out, jobs)):
        return None
    verdicts, tables = zip(*map(_judged, tests), strict=True)
    html = "".join(f"<p>{escape(verdict)}</p>" for verdict in verdicts)
    html += _table(pd.concat(table.head(_MOST_ROWS) for table in tables)) + _WARNING
    return Grid(html, _figure(pd.concat(table.drop_duplicates("setting").head(_MOST_ROWS) for table in tables)))
