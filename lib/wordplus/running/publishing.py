"""A run's tables beside the published ones: comparing them, or putting them in their place."""

from datetime import date
from pathlib import Path

import pandas as pd

from wordplus.errors import InputError
from wordplus.running import manifests, plans
from wordplus.running.manifests import Entry
from wordplus.storage import ownership, source_code, tables

# How far a rerun may stray. Scores move with thread timing and with a processor's rounding.
TOLERANCE = 0.02
SMALL_SAMPLE = 700
SMALL_SAMPLE_TOLERANCE = 0.05
_ROW_KEYS = ["benchmark", "view", "contrast", "system", "subtask", "language", "n"]


def _finished_stages(entries: list[Entry]) -> dict[str, list[Entry]]:
    stages = manifests.by_stage(entries)
    return {stage: jobs for stage, jobs in stages.items() if all(job["status"] == "done" for job in jobs)}


def _earlier_files(folder: Path) -> ownership.Hashes:
    """What publishing wrote in a stage's folder before. Any other kind of folder is refused."""
    if not any(folder.glob("*")):
        return {}
    if (folder / "jobs").is_dir():
        raise InputError(f"{folder}: belongs to a run, which publishing would damage. Name another --results folder.")
    manifest = manifests.read(folder)
    return manifest["files"] if "files" in manifest else ownership.on_disk(folder, "*.csv")  # format 1 kept no list


def publish(run: Path, results: Path, only: list[str] | None = None) -> list[str]:
    """Replace each finished stage's tables under `results`, or none if any is refused. Returns those stages."""
    manifest = manifests.read(run)
    finished = _finished_stages(manifest["jobs"])
    choices = [(stage, job["notebook"]) for stage, jobs in finished.items() for job in jobs]
    stages = list(dict(plans.selection(only, choices, "finished stage")))
    source = source_code.of_library()
    ready = []
    for stage in stages:
        jobs = finished[stage]
        for job in jobs:
            if job.get("source") != source:
                raise InputError(f"{job['title']} was run by another version of wordplus. Run it again.")
            if not manifests.is_whole(run, job):
                raise InputError(f"{job['title']} has lost a file, or its tables were changed. Run it again.")
        gathered = manifests.gather(run, jobs)
        contents = {name: tables.encode(cells.drop(columns="stage")) for name, cells in gathered.items()}
        ours = _earlier_files(results / stage)
        ownership.require_ours(results / stage, contents, ours)
        latest = max(jobs, key=lambda job: job["date"])
        origin = {key: latest[key] for key in ("commit", "command", "versions", "date")}
        jobs = [{key: job[key] for key in job if key != "inputs"} for job in jobs]  # those are one machine's paths
        origin.update(format=manifests.FORMAT_VERSION, plan=manifest["plan"], published=str(date.today()), jobs=jobs)
        ready.append((results / stage, contents, ours, origin))
    for arguments in ready:
        ownership.replace(*arguments)
    return stages


def _compare(ours: pd.DataFrame, theirs: pd.DataFrame, column: str) -> dict[str, object]:
    keys = theirs.filter(_ROW_KEYS).astype(str)
    if column not in ours or not ours.filter(keys.columns).astype(str).equals(keys):
        return {"same rows": False, "largest gap": float("nan"), "outside": len(theirs)}
    missing_on_one_side = ours[column].isna() != theirs[column].isna()
    gaps = (ours[column] - theirs[column]).abs()
    allowed = pd.Series(TOLERANCE, theirs.index)
    if "n" in theirs:
        allowed[theirs["n"] < SMALL_SAMPLE] = SMALL_SAMPLE_TOLERANCE
    outside = missing_on_one_side | (gaps > allowed)
    return {"same rows": True, "largest gap": gaps.max(), "outside": outside.sum()}


def differences(run: Path, results: Path) -> pd.DataFrame:
    """For each published table of scores that the run repeats: its largest gap, and its rows out of tolerance."""
    rows = []
    for stage, jobs in _finished_stages(manifests.read(run)["jobs"]).items():
        gathered = manifests.gather(run, jobs)
        for path in sorted((results / stage).glob("*.csv")):
            ours = tables.typed(gathered.get(path.name, pd.DataFrame()))
            theirs = tables.read_csv(path)
            for column in theirs.filter(["score", "difference"]):
                rows.append({"stage": stage, "table": path.stem, "rows": len(theirs), **_compare(ours, theirs, column)})
    if not rows:
        raise InputError(f"{run}: holds no finished stage that has published scores.")
    return pd.DataFrame(rows)
