"""Writes the tables of docs/performance.md from those that `make bench` stored: `python tests/benchmarks/page.py`."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from wordplus.storage import files

ROOT = Path(__file__).resolve().parents[2]
FOLDER, DOCUMENT = ROOT / "data" / "results" / "speed", ROOT / "docs" / "performance.md"


def times(table):
    """The mean seconds of each trainer, and how many times ours they are."""
    seconds = table[~table["trainer"].str.contains("plateau")].groupby("trainer")["seconds"].mean()
    return pd.DataFrame({"seconds": seconds, "times ours": seconds / seconds["fast"]}).reset_index()


def speed_ups(table):
    """Medians over the seeds, with ours and gensim's side by side."""
    table = table.assign(**{"thousand tokens a second": table["speed"] / 1000})
    wide = table.pivot_table(
        ["thousand tokens a second", "speed-up"], ["preset", "threads"], "trainer", "median", sort=False
    )
    wide.columns = [f"{trainer}: {quantity}" for quantity, trainer in wide.columns]
    return wide.reset_index()


def differences(table):
    """A row for each pair of trainers, and a column for each benchmark's score and gain."""
    rows = table[table["quantity"] != "sum"]
    cells = [f"{row.estimate:+.3f} [{row.low:+.3f}, {row.high:+.3f}]" for row in rows.itertuples()]
    columns = [f"{row.benchmark} {row.quantity} (n = {row.n:,} of {row.total:,})" for row in rows.itertuples()]
    wide = rows.assign(cell=cells, column=columns).pivot_table("cell", "trainer", "column", "first", sort=False)
    return wide.reset_index()


# By the name of a table: the part that measures it, and what the page shows of it.
SHOWN = {
    "calls": ("calls", lambda table: table[table["peer"].notna()]),
    "threads": ("threads", speed_ups),
    "threads-scores": ("threads", differences),
    "cores": ("cores", speed_ups),
    "trainer": ("trainer", times),
    "subwords": ("subwords", times),
    "trainer-scores": ("trainer", differences),
    "subwords-scores": ("subwords", differences),
    "scale": ("scale", lambda table: table),
    "encoders": ("encoders", lambda table: table[["method", "seconds"]]),
}


def cell(value):
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return ""
    return f"{value:,.0f}" if abs(value) >= 100 else np.format_float_positional(value, 3, fractional=False, trim="-")


def markdown(table):
    rows = [list(table), *(map(cell, row) for row in table.itertuples(index=False))]
    header, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([header, "|---" * table.shape[1] + "|", *body])


def rendered(folder, text):
    """The page, with what stands between each `<!-- name -->` and `<!-- end -->` written anew."""
    machines = pd.read_csv(folder / "machine.csv").set_index("part")

    def block(found):
        name = found[1]
        path = folder / f"{name}.csv"
        if not path.exists():
            return found[0]
        part, summarise = SHOWN[name]
        table = markdown(summarise(pd.read_csv(path)))
        processor = re.split(r"\(R\) Processor| \(cpu", machines.loc[part, "processor"])[0].replace("(R)", "")
        return (
            f"<!-- {name} -->\n\n{table}\n\n*`{part}`: {processor}, {machines.loc[part, 'cores']} cores.*\n<!-- end -->"
        )

    return re.sub(r"<!-- ([\w-]+) -->\n.*?<!-- end -->", block, text, flags=re.DOTALL)


def update(folder=FOLDER, document=DOCUMENT):
    text = rendered(folder, document.read_text("utf-8"))
    with files.atomic(document) as scratch:
        scratch.write_text(text, "utf-8")


if __name__ == "__main__":
    update()
