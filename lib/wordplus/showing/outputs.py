"""What a notebook hands to a batch run (tables and findings), and the published tables that it reads back."""

from pathlib import Path

import pandas as pd

from wordplus.errors import InputError
from wordplus.storage import files, paths, provenance, tables


def record(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """In a batch run, add the table to the run's table of that name. Returns it, for display."""
    if (folder := provenance.job_folder()) and len(table):
        path = folder / "tables" / f"{name}.csv"
        tables.write_csv(pd.concat([tables.read_csv(path), table]) if path.exists() else table, path)
    return table


def finding(text: str) -> None:
    """Print a sentence, and put it at the top of a batch run's report."""
    print(text)
    provenance.note("findings", text, True)


def exports() -> Path:
    """Where a notebook's files go: its job's folder in a batch run, or else `exports` beside it."""
    return (provenance.job_folder() or Path()) / "exports"


def published(name: str, *stages: str) -> pd.DataFrame:
    """A table of the full study, from the given stages or from all that have it."""
    folder = paths.bundled("data", "results")
    found = [folder / stage / f"{name}.csv" for stage in stages] or sorted(folder.glob(f"*/{name}.csv"))
    if not found or not all(path.exists() for path in found):
        raise InputError(
            f"No published table {name!r} in {', '.join(stages) or 'any stage'}. `make study` writes them."
        )
    return pd.concat([tables.read_csv(path).assign(stage=path.parent.name) for path in found], ignore_index=True)


def not_run(stage: str) -> pd.DataFrame:
    """What a published stage could not have, and how to get it."""
    jobs = files.read_json(paths.bundled("data", "results", stage, "manifest.json"))["jobs"]
    reasons = {name: why for job in jobs for name, why in job["notes"].get("not run", {}).items()}
    return pd.DataFrame({"not run": reasons})


def brief(table: pd.DataFrame, index: str | list[str], columns: str | list[str], digits: int = 3) -> pd.DataFrame:
    """Scores or differences side by side, each as "value [low, high] n=…", in the order of the rows."""
    value, style = ("difference", f"+.{digits}f") if "difference" in table else ("score", f".{digits}f")
    cells = [
        f"{row[value]:{style}} [{row['low']:{style}}, {row['high']:{style}}] n={row['n']:.0f}"
        if pd.notna(row[value])
        else "not scored"
        for row in table.to_dict("records")
    ]
    if not cells:
        return pd.DataFrame()
    return table.assign(cell=cells).pivot_table("cell", index, columns, "first", sort=False).fillna("")
