"""A run folder's manifest, and the tables of the jobs that it lists."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from wordplus.errors import InputError
from wordplus.running import freshness
from wordplus.storage import files, tables

FORMAT_VERSION = 2

Entry = dict[str, Any]  # one job, as a manifest describes it


def read_manifest(out: Path) -> dict[str, Any]:
    manifest = files.read_json(out / "manifest.json") if (out / "manifest.json").exists() else None
    if not (isinstance(manifest, dict) and {"format", "jobs"} <= set(manifest)):
        raise InputError(f"{out}: not a wordplus run folder.")
    if manifest["format"] > FORMAT_VERSION:
        raise InputError(f"{out}: has format {manifest['format']}, and needs a newer wordplus.")
    return manifest


def shared(jobs: Sequence[Entry], key: str) -> Any:
    """What all the jobs that have a value for `key` agree on. Of a mapping, the entries that they agree on."""
    values = [job[key] for job in jobs if job.get(key)]
    if values and isinstance(values[0], dict):
        return {name: value for name, value in values[0].items() if all(one.get(name) == value for one in values)}
    return values[0] if values and all(value == values[0] for value in values) else None


def describe_failure(job: Entry) -> str:
    return f"{job['notebook']}{', cell ' + str(job['cell']) if job.get('cell') else ''}: {job['error']}"


def made_by(out: Path, job: Entry, pattern: str) -> list[Path]:
    """A job's own files that match a pattern. Format 1 kept no record of them."""
    folder = out / "jobs" / job["name"]
    record = freshness.read_record(folder)
    found = sorted(folder.glob(pattern))
    return [path for path in found if record is None or path.relative_to(folder).as_posix() in record["own"]]


def gather_cells(out: Path, jobs: Sequence[Entry]) -> dict[str, pd.DataFrame]:
    """One table per kind of result, led by each job's stage and grid values. Cells stay the text that was written."""
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    leading = list(dict.fromkeys(["stage", *(name for job in jobs for name in job["labels"])]))
    for job in jobs:
        labels = tables.as_cells(pd.DataFrame([job["labels"] | {"stage": job["stage"]}])).iloc[0]
        for path in made_by(out, job, "tables/*.csv"):
            table = tables.read_cells(path)
            added = {name: value for name, value in labels.items() if name == "stage" or name not in table}
            parts[path.stem].append(table.assign(**added))
    joined = {name: pd.concat(found, ignore_index=True).fillna("") for name, found in parts.items()}
    return {
        name: table[list(dict.fromkeys([*(c for c in leading if c in table), *table]))]
        for name, table in joined.items()
    }
