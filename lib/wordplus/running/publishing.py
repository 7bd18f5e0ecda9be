"""Between a run folder and the repository: published tables, executed notebooks and figures."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd

from wordplus.errors import InputError, require_choice
from wordplus.running import execution, freshness, manifests, plans
from wordplus.running.manifests import Entry
from wordplus.storage import files, ownership, paths, tables

# How far a rerun may stray. Scores move with thread timing and with a processor's rounding.
TOLERANCE = 0.02
SMALL_SAMPLE, SMALL_SAMPLE_TOLERANCE = 700, 0.05
_COMPARED = ("score", "difference")
_ROW_KEYS = ("benchmark", "view", "contrast", "system", "subtask", "language", "n")


def _finished_stages(run: Path) -> dict[str, list[Entry]]:
    stages: dict[str, list[Entry]] = {}
    for job in manifests.read_manifest(run)["jobs"]:
        stages.setdefault(job["stage"], []).append(job)
    return {stage: jobs for stage, jobs in stages.items() if all(job["status"] in ("done", "stale") for job in jobs)}


def _tables(run: Path, jobs: list[Entry]) -> dict[str, pd.DataFrame]:
    return {name: cells.drop(columns="stage") for name, cells in manifests.gather_cells(run, jobs).items()}


def _stale(run: Path, jobs: list[Entry]) -> dict[str, str]:
    present = freshness.Present()
    outcomes = {job["title"]: execution.current_outcome(run / "jobs" / job["name"], present) for job in jobs}
    return {title: one.get("reason", "it is gone") for title, one in outcomes.items() if one["status"] != "done"}


def _earlier_files(folder: Path, run: Path, tables_now: Iterable[str]) -> ownership.Known:
    """What publishing wrote in a stage's folder before. Any other kind of folder is refused."""
    if (folder / "jobs").is_dir() or folder.resolve().is_relative_to(run.resolve() / "jobs"):
        raise InputError(f"{folder}: belongs to a run, which publishing would damage. Name another --results folder.")
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return {}
    return dict(manifests.read_manifest(folder).get("files", dict.fromkeys(tables_now)))  # format 1 kept no list


def publish(run: Path, results: Path, only: Sequence[str] = (), allow_stale: bool = False) -> list[str]:
    """Replace each finished stage's tables under `results`, or none if any is refused. Returns those stages."""
    plan, finished = manifests.read_manifest(run)["plan"], _finished_stages(run)
    wanted = [name for names in only for name in names.split(",")]
    for name in wanted:
        require_choice("finished stage", name, [*finished, *_notebook_names(sum(finished.values(), []))])
    ready = []
    for stage, jobs in finished.items():
        if wanted and not {stage, *_notebook_names(jobs)} & set(wanted):
            continue
        if (stale := _stale(run, jobs)) and not allow_stale:
            title, reason = next(iter(stale.items()))
            raise InputError(f"{title} is stale: {reason}. Run it again, or publish other stages with --only.")
        contents = {f"{name}.csv": tables.encode(cells) for name, cells in _tables(run, jobs).items()}
        manifest: dict[str, Any] = {
            "format": manifests.FORMAT_VERSION,
            "plan": plan,
            "published": date.today().isoformat(),
        }
        manifest |= {key: manifests.shared(jobs, key) for key in ("commit", "command", "versions")}
        manifest |= {"date": max(job.get("date", "") for job in jobs) or None, "stale": list(stale), "jobs": jobs}
        ready.append((stage, contents, manifest, _earlier_files(results / stage, run, contents)))
    for stage, contents, manifest, known in ready:
        if not (results / stage / "manifest.json").exists():  # so that a folder left half-written is known as ours
            files.write_json(results / stage / "manifest.json", manifest | {"files": {}})
        written = ownership.replace(results / stage, contents, known)
        files.write_json(results / stage / "manifest.json", manifest | {"files": written})
    return [stage for stage, *_ in ready]


def _notebook_names(jobs: list[Entry]) -> list[str]:
    return sorted({name for job in jobs for name in plans.notebook_names(Path(job["notebook"]))})


def differences(run: Path, results: Path) -> pd.DataFrame:
    """For each published table of scores that the run repeats: its largest gap, and its rows out of tolerance."""
    rows = []
    for stage, jobs in _finished_stages(run).items():
        gathered = {name: tables.typed(cells) for name, cells in _tables(run, jobs).items()}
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


def refresh(run: Path, jobs: list[plans.Job], sources: Mapping[Path, bytes] | None = None) -> list[Path]:
    """Put a default run's executed notebooks in place of their sources, and its study figures in `figures/`.

    `sources` holds each notebook as it was when the run began. Returns those saved since, which are left alone.
    """
    edited = []
    for job in jobs:
        executed = _without_traces(nbformat.read(run / "jobs" / job.name / freshness.NOTEBOOK, as_version=4))
        if sources and not (job.path.exists() and job.path.read_bytes() == sources[job.path]):
            edited.append(job.path)
            continue
        with files.atomic(job.path) as scratch:
            nbformat.write(executed, scratch)
        for figure in (run / "jobs" / job.name).glob("figures/study-*.png"):
            with files.atomic(paths.bundled("figures", figure.name.removeprefix("study-"))) as scratch:
                shutil.copy(figure, scratch)
    return edited
