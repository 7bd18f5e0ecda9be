"""The speed tables as Markdown, each between its two markers in docs/performance.md."""

import re

import pandas as pd

from wordplus.storage import files


def interval(value, low, high, sign=""):
    return f"{value:{sign}.3f}" + ("" if pd.isna(low) else f" [{low:{sign}.3f}, {high:{sign}.3f}]")


def times(table, groups, columns, peer):
    """Mean seconds over the runs, and how many times as fast as `peer` that is."""
    by_trainer = table.groupby([*groups, "trainer"], sort=False)
    means = by_trainer[columns].mean().assign(runs=by_trainer.size()).reset_index()
    for column in columns:
        theirs = means[column].where(means["trainer"] == peer)
        theirs = theirs.groupby([means[group] for group in groups]).transform("max") if groups else theirs.max()
        ratios = theirs / means[column]
        means[column] = [
            f"{seconds:.1f} s ({ratio:.1f}×)" for seconds, ratio in zip(means[column], ratios, strict=True)
        ]
    return means


def subword_times(table):
    shown = times(table, [], ["seconds"], "gensim").rename(columns={"seconds": "beside gensim"})
    return shown.assign(**{"beside fasttext": times(table, [], ["seconds"], "fasttext")["seconds"]})


def scores(table):
    """A row for each trainer or difference of trainers, and a column for each quantity."""
    cells = [
        interval(row.estimate, row.low, row.high, "+" if row.quantity == "gain" or "−" in row.trainer else "")
        for row in table.itertuples()
    ]
    rows = [column for column in ("window", "benchmark", "n", "trainer", "seeds") if column in table]
    wide = table.assign(cell=cells).pivot_table("cell", rows, "quantity", aggfunc="first", sort=False)
    return wide.reset_index()


def encoders(table):
    shown = table[["method", "seconds", "n"]].copy()
    for task in ("subtask1", "subtask2"):
        scored = zip(table[task], table[f"{task} low"], table[f"{task} high"], strict=True)
        shown[task] = [None if pd.isna(score) else interval(score, low, high) for score, low, high in scored]
    return shown


def machine(table):
    shared = [column for column in table if column not in ("part", "minutes")]
    return table.groupby(shared, sort=False).agg(parts=("part", ", ".join), minutes=("minutes", "sum")).reset_index()


SUMMARIES = {
    "trainer": lambda table: times(table, ["window"], ["training", "whole"], "gensim"),
    "schedule": lambda table: times(table, [], ["training"], "gensim"),
    "subwords": subword_times,
    "trainer-scores": scores,
    "schedule-scores": scores,
    "subwords-scores": scores,
    "subword-schedules": scores,
    "encoders": encoders,
    "machine": machine,
}


def cell(value):
    if isinstance(value, str | bool):
        return str(value)
    return "" if pd.isna(value) else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def markdown(table):
    rows = [list(table), ["---"] * table.shape[1], *(map(cell, row) for row in table.itertuples(index=False))]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def update(document, name, table):
    """Replace what stands between `<!-- name -->` and `<!-- end -->`. Returns the new table."""
    shown = markdown(SUMMARIES[name](table) if name in SUMMARIES else table)
    block = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    text, places = block.subn(lambda found: f"{found[1]}\n{shown}\n\n{found[2]}", document.read_text("utf-8"))
    if places != 1:
        raise ValueError(f"{document} needs one place marked <!-- {name} -->, and has {places}.")
    with files.atomic(document) as scratch:
        scratch.write_text(text, "utf-8")
    return shown
