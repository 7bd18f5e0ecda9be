"""Between a run folder and the repository: published tables, executed notebooks and figures."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd

from wordplus.errors import InputError
from wordplus.running import plans, runs
from wordplus.storage import files, paths, tables

# How far a rerun may stray. Scores move with thread timing and with a processor's rounding.
TOLERANCE = 0.02
SMALL_SAMPLE, SMALL_SAMPLE_TOLERANCE = 700, 0.05
_COMPARED = ("score", "difference")
_ROW_KEYS = ("benchmark", "view", "contrast", "system", "subtask", "language", "n")


def _finished_stages(run: Path) -> Iterator[tuple[str, dict[str, Any], dict[str, pd.DataFrame]]]:
    manifest = runs.read_manifest(run)
    for stage in dict.fromkeys(job["stage"] for job in manifest["jobs"]):
        jobs = [job for job in manifest["jobs"] if job["stage"] == stage]
        if all(job["status"] == "done" for job in jobs):
            gathered = {name: table.drop(columns="stage") for name, table in runs.gather(run, jobs).items()}
            yield stage, manifest | {"jobs": jobs}, gathered


def publish(run: Path, results: Path) -> list[str]:
    """Replace each finished stage's folder under `results`. Returns those stages."""
    stages = []
    for stage, manifest, gathered in _finished_stages(run):
        if (results / stage).exists():
            runs.read_manifest(results / stage)
        with files.atomic(results / stage) as scratch:
            files.write_json(scratch / "manifest.json", manifest)
            for name, table in gathered.items():
                tables.write_csv(table, scratch / f"{name}.csv")
        stages.append(stage)
    return stages


def differences(run: Path, results: Path) -> pd.DataFrame:
    """For each published table of scores that the run repeats: its largest gap, and its rows out of tolerance."""
    rows = []
    for stage, _, gathered in _finished_stages(run):
        for path in sorted((results / stage).glob("*.csv")):
            theirs, ours = tables.read_csv(path), gathered.get(path.stem, pd.DataFrame())
            for column in (column for column in _COMPARED if column in theirs):
                keys = [key for key in _ROW_KEYS if key in theirs]
                same_rows = column in ours and ours.reindex(columns=keys).astype(str).equals(theirs[keys].astype(str))
                gaps = (
                    (ours[column].fillna(9) - theirs[column].fillna(9)).abs()
                    if same_rows
                    else theirs[column] * float("nan")
                )
                is_small = theirs["n"] < SMALL_SAMPLE if "n" in theirs else False
                allowed = TOLERANCE + (SMALL_SAMPLE_TOLERANCE - TOLERANCE) * is_small
                row = {"stage": stage, "table": path.stem, "rows": len(theirs), "same rows": same_rows}
                rows.append(row | {"largest gap": gaps.max(), "outside": int((~(gaps <= allowed)).sum())})
    if not rows:
        raise InputError(f"{run}: holds no finished stage that has published scores.")
    return pd.DataFrame(rows)


def _without_traces(notebook: Any) -> Any:
    """No times, paths or widget state, which would change with every run."""
    notebook.metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    notebook.metadata["language_info"] = {"name": "python"}
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata.get("tags") else {}
        for output in cell.get("outputs", []):
            if "application/vnd.jupyter.widget-view+json" in output.get("data", {}):
                output.data = {"text/plain": "(A widget. Run this cell to use it.)"}
    return nbformat.from_dict(notebook)


def refresh(run: Path, jobs: list[plans.Job]) -> None:
    """Put a default run's executed notebooks in place of their sources, and its study figures in `figures/`."""
    for job in jobs:
        executed = _without_traces(nbformat.read(run / "jobs" / job.name / "notebook.ipynb", as_version=4))
        with files.atomic(job.path) as scratch:
            nbformat.write(executed, scratch)
        paths.bundled("figures").mkdir(exist_ok=True)
        for figure in (run / "jobs" / job.name).glob("figures/study-*.png"):
            shutil.copy(figure, paths.bundled("figures", figure.name.removeprefix("study-")))
