"""What a batch job used and what it could not run, noted for the run's manifest."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordplus.errors import UnavailableError
from wordplus.storage import paths

JOB_VARIABLE = "WORDPLUS_JOB"
NOTES = "provenance.jsonl"


def job_folder() -> Path | None:
    """The folder of the batch job that this process works for, if any."""
    folder = os.environ.get(JOB_VARIABLE)
    return Path(folder) if folder else None


def note(kind: str, name: object, value: object) -> None:
    if folder := job_folder():
        with (folder / NOTES).open("a", encoding="utf-8") as stream:
            stream.write(json.dumps([kind, str(name), value]) + "\n")


def lacks_path(path: Path) -> None:
    """The job went without what belongs at this path, and is to run again when something arrives there."""
    note("lacked paths", path, listing(path))


def lacks_module(name: str) -> None:
    note("lacked modules", name, True)


def listing(path: Path) -> list[str]:
    """The visible files at or under a path."""
    found = [path, *path.rglob("[!.]*")] if path.is_dir() else [path]
    return sorted(one.relative_to(path).as_posix() for one in found if one.is_file())


def read_notes(folder: Path) -> dict[str, dict[str, object]]:
    notes: dict[str, dict[str, object]] = {}
    if (folder / NOTES).exists():
        for line in (folder / NOTES).read_text(encoding="utf-8").splitlines():
            kind, name, value = json.loads(line)
            notes.setdefault(kind, {})[name] = value
    return notes


@contextmanager
def optional(name: str) -> Iterator[list[str]]:
    """Skip a block whose data or model cannot be had, and say so. The list then holds the reason."""
    reasons: list[str] = []
    try:
        yield reasons
    except UnavailableError as error:
        reasons.append(str(error).replace(str(paths.home()), "$WORDPLUS_HOME"))
        note("not run", name, reasons[0])
        print(f"Not run: {name}. {reasons[0]}")
