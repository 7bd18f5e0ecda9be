"""Chosen files out of a local copy of a repository: a folder, a git directory, or a tar or zip archive."""

import gzip
import io
import lzma
import os
import shutil
import subprocess
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from wordplus.errors import InputError
from wordplus.storage import progress

_Member = tuple[str, Callable[[], Any]]  # a path with forward slashes, and what opens it
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, lzma.LZMAError)


def extract(copy: Path, commits: list[str], destination_of: Callable[[PurePosixPath], Path | None]) -> None:
    """Write each regular file for which the caller has a destination. A copy never chooses where its files go."""
    if copy.is_file() and (destination := destination_of(PurePosixPath(copy.name))):
        _write(copy.open("rb"), destination)
        return
    try:
        with progress.bar(f"reading {copy.name}", unit="file") as bar:
            for name, opened in _members(copy, commits):
                if (destination := destination_of(PurePosixPath(name))) and (stream := opened()):
                    _write(stream, destination)
                bar.update()
    except _DAMAGE as error:
        raise InputError(f"{copy}: is damaged or cut short ({error}).") from error


def _write(stream: IO[bytes], destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    with stream, destination.open("wb") as target:
        shutil.copyfileobj(stream, target)


def _members(copy: Path, commits: list[str]) -> Iterator[_Member]:
    if copy.is_file():
        return _in_archive(copy)
    is_bare = (copy / "HEAD").is_file() and (copy / "objects").is_dir()
    git = ["git", f"--git-dir={copy if is_bare else copy / '.git'}"]
    has_git = (is_bare or (copy / ".git").exists()) and shutil.which("git")
    # Git's own objects come first: a checkout may be of another commit, or have had its line ends changed.
    held = [commit for commit in commits if has_git and _succeeds([*git, "cat-file", "-e", commit])]
    if is_bare and not held:
        lack = f"lacks the commit {' or '.join(commits[:3])}".strip() if has_git else "git is not installed"
        raise InputError(f"{copy}: is a git directory, but {lack}.")
    return _in_git(git, held) if held else _in_folder(copy)


def _in_archive(path: Path) -> Iterator[_Member]:
    if tarfile.is_tarfile(path):  # first, since a tar that ends in a zip file passes for one
        with tarfile.open(path) as tar:
            yield from ((entry.name, partial(tar.extractfile, entry)) for entry in tar if entry.isfile())
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            if any(entry.flag_bits & 1 for entry in entries):
                raise InputError(f"{path}: is locked with a password. Unpack it, and name the folder.")
            yield from ((entry.filename, partial(archive.open, entry)) for entry in entries)
    else:
        raise InputError(f"{path}: is not a tar or zip archive, or is cut short.")


def _in_folder(folder: Path) -> Iterator[_Member]:
    for parent, children, names in os.walk(folder.absolute()):
        children[:] = [child for child in children if not child.startswith(".")]
        found = (Path(parent, name) for name in names)
        yield from ((path.as_posix(), partial(path.open, "rb")) for path in found if path.is_file())


def _without_network() -> dict[str, str]:
    """A partial clone would otherwise ask its remote for each file that it lacks."""
    return {**os.environ, "GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}


def _succeeds(command: list[str]) -> bool:
    return subprocess.run(command, capture_output=True, env=_without_network()).returncode == 0


def _in_git(git: list[str], commits: list[str]) -> Iterator[_Member]:
    pipe, quiet, environment = subprocess.PIPE, subprocess.DEVNULL, _without_network()
    command = [*git, "cat-file", "--batch"]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet, env=environment) as reader:
        for commit in commits:
            tree = subprocess.run([*git, "ls-tree", "-rz", "--full-tree", commit], capture_output=True, env=environment)
            for entry in tree.stdout.split(b"\0"):
                if entry.startswith(b"100"):  # the modes of regular files
                    details, name = entry.split(b"\t", 1)
                    yield name.decode(errors="replace"), partial(_blob, reader, details.split()[2])


def _blob(reader: Any, identifier: bytes) -> IO[bytes] | None:
    reader.stdin.write(identifier + b"\n")
    reader.stdin.flush()
    header = reader.stdout.readline().split()
    if not header:
        raise EOFError(f"git could not read the object {identifier.decode()}")
    if header[-1] == b"missing":
        return None
    return io.BytesIO(reader.stdout.read(int(header[2]) + 1)[:-1])  # a line end follows each object
