"""What a batch job used and what it could not run, noted for the run's manifest."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from wordplus.errors import UnavailableError
from wordplus.storage import files, paths

JOB_VARIABLE = "WORDPLUS_JOB"
NOTES = "provenance.jsonl"
LACKED = LACKED_PATHS, LACKED_MODULES = "lacked paths", "lacked modules"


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
    note(LACKED_PATHS, path, listing(path))


def lacks_module(name: str) -> None:
    note(LACKED_MODULES, name, True)


def listing(path: Path) -> list[str]:
    """The visible files at or under a path."""
    found = [one.relative_to(path) for one in [path, *path.rglob("*")] if one.is_file()]
    return sorted(one.as_posix() for one in found if not files.is_hidden(one))


def read_notes(folder: Path, log: str = NOTES) -> dict[str, dict[str, Any]]:
    notes: dict[str, dict[str, Any]] = {}
    if (folder / log).exists():
        for line in (folder / log).read_bytes().splitlines():
            with suppress(ValueError):  # a line that a kill or a full disk cut short
                kind, name, value = json.loads(line)
                notes.setdefault(kind, {})[name] = value
    return notes


def tell(text: str) -> None:
    """Print a line, and list it among a batch run's findings."""
    print(text)
    note("findings", text, True)


def leave_out(name: str, reason: str) -> None:
    note("not run", name, reason)
    print(f"Not run: {name}. {reason}")


@contextmanager
def optional(name: str) -> Iterator[list[str]]:
    """Skip a block whose data or model cannot be had, and say so. The list then holds the reason."""
    reasons: list[str] = []
    try:
        yield reasons
    except UnavailableError as error:
        reasons.append(str(error).replace(str(paths.home()), "$WORDPLUS_HOME"))
        leave_out(name, reasons[0])
