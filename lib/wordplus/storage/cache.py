"""Derived work, built once per key and shared safely between processes.

joblib's cache would pickle its entries and let two jobs train the same model side by side.
Here an entry is a folder of plain files, built under a lock and checked before each use.
"""

import json
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from wordplus.storage import files, paths

KINDS = ("tokens", "models", "checkpoints", "encodings")
_CHECKSUMS = "checksums.json"


def location(kind: str, key: object) -> Path:
    return paths.home() / "cache" / kind / files.digest(key)


def entries(kind: str) -> list[Path]:
    """Only what was built here: WORDPLUS_HOME may be a folder that holds other things too."""
    return [path.parent for path in (paths.home() / "cache" / kind).glob(f"{'[0-9a-f]' * 24}/{_CHECKSUMS}")]


def megabytes(folders: list[Path]) -> float:
    return sum(path.stat().st_size for folder in folders for path in folder.rglob("*") if path.is_file()) / 1e6


@contextmanager
def locked(entry: Path) -> Iterator[None]:
    """Exclusive use of an entry. The system releases the lock if its holder is killed."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(entry.with_suffix(".lock")):
        for leftover in entry.parent.glob(f".*-{entry.name}"):
            files.remove(leftover)
        yield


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
        return bool(json.loads((entry / _CHECKSUMS).read_bytes()) == _checksums(entry))
    except (OSError, ValueError):
        return False


def write(entry: Path, build: Callable[[Path], object]) -> None:
    """Replace an entry, whose lock the caller holds, with what `build` writes into a folder."""
    with files.atomic(entry) as scratch:
        scratch.mkdir()
        build(scratch)
        files.write_json(scratch / _CHECKSUMS, _checksums(scratch))


def folder(kind: str, key: object, build: Callable[[Path], object]) -> Path:
    """The folder for `key`, which `build` fills if it is missing or damaged.

    A key must hold hashes of content and of source code, never a path or a date.
    """
    entry = location(kind, key)
    with locked(entry):
        if not is_intact(entry):
            write(entry, build)
    return entry
