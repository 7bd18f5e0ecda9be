"""What a batch job used and what it could not run, noted for the run's manifest."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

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


def read_notes(folder: Path) -> dict[str, dict[str, Any]]:
    notes: dict[str, dict[str, Any]] = {}
    if (folder / NOTES).exists():
        for line in (folder / NOTES).read_bytes().splitlines():
            with suppress(ValueError):  # a line that a kill or a full disk cut short
                kind, name, value = json.loads(line)
                if kind not in ("inputs", "corpora") or name not in notes.get(kind, {}):  # what was read first counts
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
