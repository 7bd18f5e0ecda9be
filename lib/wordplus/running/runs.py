"""A run folder: its jobs, its gathered tables and figures, and its manifest."""

import platform
import shutil
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from wordplus.errors import InputError
from wordplus.running import execution
from wordplus.running.execution import Outcome
from wordplus.running.plans import Job
from wordplus.storage import files, provenance, tables

FORMAT_VERSION = 1
_PACKAGES = ("wordplus", "gensim", "numba", "numpy", "pandas", "papermill", "scipy", "spacy", "torch", "transformers")


def read_manifest(out: Path) -> dict[str, Any]:
    manifest = files.read_json(out / "manifest.json") if (out / "manifest.json").exists() else None
    if not (isinstance(manifest, dict) and {"format", "jobs"} <= set(manifest)):
        raise InputError(f"{out}: not a wordplus run folder.")
    if manifest["format"] > FORMAT_VERSION:
        raise InputError(f"{out}: has format {manifest['format']}, and needs a newer wordplus.")
    return manifest


def describe_failure(job: dict[str, Any]) -> str:
    return f"{job['notebook']}{', cell ' + str(job['cell']) if job.get('cell') else ''}: {job['error']}"


def run(
    plan: str, jobs: Sequence[Job], chosen: Sequence[Job], out: Path, at_once: int = 1, scheduler: str | None = None
) -> list[dict[str, Any]]:
    """Run those of the `chosen` jobs that are not yet done, and gather all the plan's. Returns the failures."""
    from wordplus.running import report

    out = out.expanduser().resolve()
    if out.is_file() or any((out / name).exists() for name in ("manifest.json", "report.html", "tables", "figures")):
        read_manifest(out)  # what a run writes must not replace anything else
    (out / "jobs").mkdir(parents=True, exist_ok=True)
    _write_manifest(plan, jobs, out, {})
    missing = [job for job in chosen if execution.outcome_of(out / "jobs" / job.name)["status"] != "done"]
    print(f"{len(missing)} to run, {len(chosen) - len(missing)} already done.", flush=True)
    outcomes: dict[str, Outcome] = {}
    stream: Any = (
        execution.on_cluster(missing, out / "jobs", scheduler)
        if scheduler
        else execution.locally(missing, out / "jobs", at_once)
    )
    with closing(stream):
        for job, outcome in stream:
            outcomes[job.name] = outcome
            took = f" in {outcome['seconds']:.0f} s" if "seconds" in outcome else ""
            print(f"[{len(outcomes)}/{len(missing)}] {job.title}: {outcome['status']}{took}", flush=True)
    manifest = _write_manifest(plan, jobs, out, outcomes)
    done = [job for job in manifest["jobs"] if job["status"] == "done"]
    with files.atomic(out / "tables") as scratch:
        scratch.mkdir()
        for name, table in gather(out, done).items():
            tables.write_csv(table, scratch / f"{name}.csv")
    with files.atomic(out / "figures") as scratch:
        scratch.mkdir()
        for name in (one["name"] for one in done):
            for path in (out / "jobs" / name).glob("figures/*.png"):
                shutil.copy(path, scratch / f"{name}-{path.name}")
    report.write(out, manifest)
    return [job for job in manifest["jobs"] if job["name"] in outcomes and job["status"] == "failed"]


def _write_manifest(plan: str, jobs: Sequence[Job], out: Path, outcomes: dict[str, Outcome]) -> dict[str, Any]:
    described = [
        {"name": job.name, "title": job.title, "stage": job.stage, "notebook": job.path.name, "labels": job.labels}
        | {"parameters": job.values}
        | (outcomes.get(job.name) or execution.outcome_of(out / "jobs" / job.name))
        | {"notes": provenance.read_notes(out / "jobs" / job.name)}
        for job in jobs
    ]
    versions = {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
    versions |= {name: one.version for name in _PACKAGES for one in metadata.distributions(name=name)}
    manifest = {"format": FORMAT_VERSION, "plan": plan, "versions": versions, "jobs": described}
    files.write_json(out / "manifest.json", manifest)
    return manifest


def gather(out: Path, jobs: Sequence[dict[str, Any]]) -> dict[str, pd.DataFrame]:
    """One tidy table per kind of result, led by each job's stage and grid values."""
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    leading = list(dict.fromkeys(["stage", *(name for job in jobs for name in job["labels"])]))
    for job in jobs:
        for path in sorted((out / "jobs" / job["name"]).glob("tables/*.csv")):
            table = tables.read_csv(path)
            labels = {name: value for name, value in job["labels"].items() if name not in table}
            parts[path.stem].append(table.assign(stage=job["stage"], **labels))
    joined = {name: pd.concat(found, ignore_index=True) for name, found in parts.items()}
    return {
        name: table[list(dict.fromkeys([*(c for c in leading if c in table), *table]))]
        for name, table in joined.items()
    }
