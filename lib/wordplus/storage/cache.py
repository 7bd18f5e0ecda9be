"""Derived work, built once per key and shared safely between processes.

joblib's cache would pickle its entries and let two jobs train the same model side by side.
Here an entry is a folder of plain files, built under a lock and checked before each use.
"""

import json
import uuid
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from wordplus.storage import files, paths

KINDS = ("tokens", "models", "checkpoints", "encodings")
_CHECKSUMS = "checksums.json"

Stored = TypeVar("Stored")


def location(kind: str, key: object) -> Path:
    return paths.home() / "cache" / kind / files.digest(key)


def entries(kind: str) -> list[Path]:
    """Only what was built here, or begun: WORDPLUS_HOME may be a folder that holds other things too."""
    folder, name = paths.home() / "cache" / kind, "[0-9a-f]" * 24
    return [*(path.parent for path in folder.glob(f"{name}/{_CHECKSUMS}")), *folder.glob(f".partial-*-{name}")]


def megabytes(folders: list[Path]) -> float:
    return sum(path.stat().st_size for folder in folders for path in folder.rglob("*") if path.is_file()) / 1e6


@contextmanager
def locked(entry: Path, timeout: float = -1) -> Iterator[None]:
    """Exclusive use of an entry. The system releases the lock if its holder is killed."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(entry.with_suffix(".lock"), timeout):
        for leftover in entry.parent.glob(f".*-{entry.name}"):
            files.remove(leftover)
        yield


def _hold(entry: Path, user: object) -> None:
    """Keep an entry from being discarded for as long as `user` lives."""
    lock = FileLock(entry.with_suffix(f".{uuid.uuid4().hex}.use"), thread_local=False)
    lock.acquire()
    weakref.finalize(user, _let_go, lock)


def _let_go(lock: Any) -> None:
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)


def discard(found: Path) -> bool:
    """Remove one of `entries`, unless a running program is building or using it."""
    entry = found.with_name(found.name[-24:])
    try:
        with locked(entry, timeout=0):
            for use in entry.parent.glob(f"{entry.name}.*.use"):
                _let_go(FileLock(use).acquire(timeout=0).lock)
            files.remove(entry)
    except Timeout:
        return False
    return True


def _checksums(folder: Path) -> dict[str, int]:
    sums = {}
    for path in folder.iterdir():
        if path.name != _CHECKSUMS:
            sums[path.name] = 0
            with path.open("rb") as stream:
                while block := stream.read(1 << 20):
                    sums[path.name] = zlib.crc32(block, sums[path.name])
    return sums


def is_intact(entry: Path) -> bool:
    try:
        return json.loads((entry / _CHECKSUMS).read_bytes()) == _checksums(entry)
    except (OSError, ValueError):
        return False


def write(entry: Path, build: Callable[[Path], object]) -> None:
    """Replace an entry, whose lock the caller holds, with what `build` writes into a folder."""
    with files.atomic(entry) as scratch:
        scratch.mkdir()
        build(scratch)
        files.write_json(scratch / _CHECKSUMS, _checksums(scratch))


def opened(kind: str, key: object, build: Callable[[Path], object], read: Callable[[Path], Stored]) -> Stored:
    """What `read` makes of the folder for `key`, which `build` fills if it is missing or damaged.

    A key must hold hashes of content and of source code, never a path or a date.
    """
    entry = location(kind, key)
    with locked(entry):
        if not is_intact(entry):
            write(entry, build)
        stored = read(entry)
        _hold(entry, stored)
    return stored
