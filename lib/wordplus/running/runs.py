"""A run: its jobs done, and their tables, figures, manifest and report gathered in one folder."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd

from wordplus.errors import InputError
from wordplus.running import execution, freshness, manifests, report
from wordplus.running.execution import Outcome
from wordplus.running.manifests import Entry, describe_failure, read_manifest
from wordplus.running.plans import Job
from wordplus.storage import cache, files, ownership, provenance, tables

__all__ = ["describe_failure", "gather", "read_manifest", "run"]


def run(
    plan: str, jobs: Sequence[Job], chosen: Sequence[Job], out: Path, at_once: int = 1, scheduler: str | None = None
) -> list[Entry]:
    """Run the `chosen` jobs that are not done or are stale, and gather all the plan's. Returns the failures."""
    out = out.expanduser().resolve()
    known = _known_files(out)
    (out / "jobs").mkdir(parents=True, exist_ok=True)
    before = _describe(jobs, chosen, out, {})
    files.write_json(out / "manifest.json", _manifest(plan, before) | {"files": known})
    waiting = {job["name"]: job for job in before if job["selected"] and job["status"] != "done"}
    for job in waiting.values():
        if job["status"] == "stale":
            print(f"{job['title']} is stale: {job['reason']}.")
    print(f"{len(waiting)} to run, {len(chosen) - len(waiting)} already done.", flush=True)
    missing = [job for job in chosen if job.name in waiting]
    outcomes: dict[str, Outcome] = {}
    try:
        _execute(missing, out, at_once, scheduler, outcomes)
    except KeyboardInterrupt:
        entries = _gather_all(plan, _describe(jobs, chosen, out, outcomes), out)
        done = sum(job["selected"] and job["status"] == "done" for job in entries)
        print(f"\nStopped with {done} of {len(chosen)} jobs done. The same command runs the rest.")
        print(f"Report: {out / 'report.html'}", flush=True)
        raise
    entries = _gather_all(plan, _describe(jobs, chosen, out, outcomes), out)
    return [job for job in entries if job["name"] in outcomes and job["status"] == "failed"]


def _execute(jobs: list[Job], out: Path, at_once: int, scheduler: str | None, outcomes: dict[str, Outcome]) -> None:
    stream: Any = (
        execution.on_cluster(jobs, out / "jobs", scheduler)
        if scheduler
        else execution.locally(jobs, out / "jobs", at_once)
    )
    with closing(stream):
        for job, outcome in stream:
            outcomes[job.name] = outcome
            took = f" in {outcome['seconds']:.0f} s" if "seconds" in outcome else ""
            print(f"[{len(outcomes)}/{len(jobs)}] {job.title}: {outcome['status']}{took}", flush=True)


def _known_files(out: Path) -> ownership.Known:
    """What earlier runs wrote here. A folder that holds others' files under the same names is refused."""
    if not (
        out.is_file() or any((out / name).exists() for name in ("manifest.json", "report.html", "tables", "figures"))
    ):
        return {}
    try:
        json.loads((out / "manifest.json").read_bytes())
    except (OSError, ValueError):
        if any(out.glob("jobs/*/parameters.json")):  # a run folder, whose manifest a kill or a full disk has cut
            return {}
    manifest = read_manifest(out)
    if "published" in manifest:
        raise InputError(f"{out}: holds a published stage, not a run. Name another folder.")
    if "files" in manifest:
        return dict(manifest["files"])
    done = [job for job in manifest["jobs"] if job["status"] == "done"]  # format 1 kept no list
    names = [f"tables/{path.name}" for job in done for path in manifests.made_by(out, job, "tables/*.csv")]
    return dict.fromkeys(["report.html", *names, *dict(_figures(out, done))])


def _describe(jobs: Sequence[Job], chosen: Sequence[Job], out: Path, outcomes: dict[str, Outcome]) -> list[Entry]:
    present, selected, entries = freshness.Present(Path.cwd()), {job.name for job in chosen}, []
    for job in jobs:
        folder = out / "jobs" / job.name
        notes = provenance.read_notes(folder)
        entries.append(
            {"name": job.name, "title": job.title, "stage": job.stage, "notebook": job.path.name, "labels": job.labels}
            | {"parameters": job.values, "selected": job.name in selected}
            | (outcomes.get(job.name) or execution.current_outcome(folder, present))
            | {"notes": {kind: found for kind, found in notes.items() if kind not in provenance.LACKED}}
        )
    return entries


def _manifest(plan: str, entries: list[Entry]) -> dict[str, Any]:
    versions = manifests.shared([job for job in entries if job["status"] == "done"], "versions") or {}
    return {"format": manifests.FORMAT_VERSION, "plan": plan, "versions": versions, "jobs": entries}


def _figures(out: Path, done: list[Entry]) -> Iterator[tuple[str, Path]]:
    for job in done:
        for path in manifests.made_by(out, job, "figures/*.png"):
            yield f"figures/{job['name']}-{path.name}", path


def _gather_all(plan: str, entries: list[Entry], out: Path) -> list[Entry]:
    manifest, done = _manifest(plan, entries), [job for job in entries if job["status"] == "done"]
    contents = {f"tables/{name}.csv": tables.encode(cells) for name, cells in manifests.gather_cells(out, done).items()}
    contents |= {name: path.read_bytes() for name, path in _figures(out, done)}
    contents["report.html"] = report.render(out, manifest).encode()
    with cache.locked(out / "jobs" / "gathering"):
        for folder in (out, out / "tables", out / "figures"):
            folder.mkdir(exist_ok=True)
            for leftover in folder.glob(".partial-*"):
                files.remove(leftover)
        written = ownership.replace(out, contents, _known_files(out))
        files.write_json(out / "manifest.json", manifest | {"files": written})
    return entries


def gather(out: Path, jobs: Sequence[Entry]) -> dict[str, pd.DataFrame]:
    """One tidy table per kind of result, led by each job's stage and grid values."""
    return {name: tables.typed(cells) for name, cells in manifests.gather_cells(out, jobs).items()}
