"""Telling wordplus's own files from those that a user wrote or changed, which it never moves or replaces."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wordplus.errors import InputError
from wordplus.storage import files

Hashes = dict[str, str]  # the SHA-256 of each file, by its path within a folder


def on_disk(folder: Path, pattern: str = "**/*") -> Hashes:
    return {path.relative_to(folder).as_posix(): files.sha256(path) for path in files.visible(folder, pattern)}


def of_contents(contents: dict[str, bytes]) -> Hashes:
    return {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}


def require_ours(folder: Path, names: Iterable[str], ours: Hashes) -> None:
    for name in [*names, *ours]:
        path = folder / name
        if path.exists() and files.sha256(path) != ours.get(name):
            raise InputError(f"{path} is not as wordplus wrote it, and would be replaced. Rename it, and try again.")


def replace(folder: Path, contents: dict[str, bytes], ours: Hashes, manifest: dict[str, Any]) -> None:
    """Write `contents` in place of our files. In this order, the manifest knows every file that a kill can leave."""
    require_ours(folder, contents, ours)
    for name in ours:
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)
    files.write_json(folder / "manifest.json", manifest | {"files": of_contents(contents)})
    for name, content in contents.items():
        files.write(folder / name, content)
