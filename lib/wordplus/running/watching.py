"""An IPython extension that logs the files which a job's kernel reads, lists and writes.

Python reports each of these to an audit hook, so nothing has to know which parameters name files.
"""

import json
import os
import sys
import sysconfig
import threading
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

import platformdirs

from wordplus.storage import files, paths, provenance, source_code

LOG = "watched.jsonl"
_EVENTS = frozenset(["open", "os.rename", "os.listdir", "os.scandir"])
_IMPORTERS = ("importlib", "_frozen_importlib", "pkgutil", "pkg_resources")  # they list the working folder
_CACHE_VARIABLES = ("HF_HOME", "HF_HUB_CACHE", "IPYTHONDIR", "MPLCONFIGDIR", "NUMBA_CACHE_DIR")


def stamp(path: Path) -> list[int] | None:
    """What changes whenever a file does, and costs no reading."""
    try:
        status = path.stat()
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def visible_names(folder: Path) -> list[str] | None:
    try:
        names = [Path(entry.name) for entry in folder.iterdir()]
    except OSError:
        return None
    return sorted(name.name for name in names if not files.is_hidden(name) and name.name != "__pycache__")


def _noise() -> list[Path]:
    """Places whose contents follow from what is logged otherwise, or have no bearing on a result."""
    caches = [platformdirs.user_cache_path(), Path.home() / ".cache"]
    folders = [cache / tool for cache in caches for tool in ("huggingface", "matplotlib")]
    folders += [Path.home() / ".ipython", Path.home() / ".matplotlib", paths.home() / "cache", source_code.PACKAGE]
    folders += [Path(sys.prefix, part) for part in ("etc", "lib", "share")]
    folders += map(Path, ["/proc", "/sys", "/dev", "/etc", "/usr/local/etc", sysconfig.get_path("stdlib")])
    return folders + [Path(os.environ[name]).absolute() for name in _CACHE_VARIABLES if os.environ.get(name)]


class _Watcher:
    def __init__(self, job: Path) -> None:
        self.job, self.noise, self.bundled, self.downloads = job, _noise(), paths.bundled("data"), paths.raw()
        self.log = (job / LOG).open("a", encoding="utf-8", buffering=1)
        self.seen: set[tuple[str, str]] = set()
        self.inside = threading.local()

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or getattr(self.inside, "hook", False):
            return
        if event == "open":
            action, target = "wrote" if arguments[2] & (os.O_WRONLY | os.O_RDWR) else "read", arguments[0]
        elif event == "os.rename":
            action, target = "wrote", arguments[1]
        elif sys._getframe(1).f_globals.get("__name__", "").startswith(_IMPORTERS):
            return
        else:
            action, target = "listed", "." if arguments[0] is None else arguments[0]
        if not isinstance(target, int):
            self.inside.hook = True
            try:
                self.note(action, Path(os.path.abspath(os.fsdecode(target))))  # noqa: PTH100 (links stay as named)
            finally:
                self.inside.hook = False

    def note(self, action: str, path: Path) -> None:
        if action == "read" and path.parent.name == "__pycache__":
            with suppress(ValueError):
                path = Path(source_from_cache(str(path)))
        if not path.is_relative_to(self.bundled):
            for above, name in zip(path.parts, path.parts[1:], strict=False):
                if above in ("site-packages", "dist-packages"):
                    return self.write("used", name) if name.isidentifier() else None
            if "__pycache__" in path.parts or any(map(path.is_relative_to, self.noise)):
                return None
        if path.is_relative_to(self.job if action != "wrote" else self.downloads):
            return None
        if action == "listed":
            return None if path.is_relative_to(self.downloads) else self.write(action, path, visible_names(path))
        return self.write(action, path, stamp(path))

    def write(self, action: str, name: object, state: object = None) -> None:
        if (action, str(name)) not in self.seen:
            self.seen.add((action, str(name)))
            self.log.write(json.dumps([action, str(name), state]) + "\n")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def load_ipython_extension(shell: object) -> None:
    if job := provenance.job_folder():
        watcher = _Watcher(job)
        watcher.write("started", "")
        # Another program, or a library written in C, may read a file where Python cannot see it.
        for text in _texts(files.read_json(job / "parameters.json")):
            if os.path.isfile(text):  # noqa: PTH113 (which also takes text that is too long for a path)
                watcher.note("read", Path(text).absolute())
        sys.addaudithook(watcher)
