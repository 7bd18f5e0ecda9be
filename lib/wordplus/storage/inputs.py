"""The user's files and modules that a batch job read, so that `--resume` can tell whether they have changed."""

import pkgutil
import site
import sys
import sysconfig
from pathlib import Path
from typing import Any

from wordplus.errors import InputError
from wordplus.storage import files, provenance

_seen_modules: set[str] = set()


def files_at(path: Path) -> list[Path]:
    """The file, or all that lie in the folder."""
    return [file for file in [path, *sorted(path.rglob("*"))] if file.is_file()]


def fingerprint(found: list[Path]) -> str:
    return files.digest([(file.name, files.sha256(file)) for file in found])


def existing(path: files.PathLike) -> Path:
    """As `files.existing`, for a file or folder that is about to be read."""
    found = files.existing(path)
    if provenance.job_folder():
        provenance.note("inputs", found.absolute(), fingerprint(files_at(found)))
    return found


def imported(what: str, name: str) -> Any:
    """The function that "module:function" names."""
    try:
        function = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot import the {what} {name!r} ({error}).") from None
    if provenance.job_folder():
        note_modules()
    return function


def note_modules() -> None:
    """Those that are new since the last call, and belong neither to Python, to an installed package, nor to us."""
    installed = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
    for name in sys.modules.keys() - _seen_modules:
        _seen_modules.add(name)
        file = str(getattr(sys.modules[name], "__dict__", {}).get("__file__"))
        if not file.startswith(installed) and name.partition(".")[0] != "wordplus" and Path(file).is_file():
            existing(file)


def load_ipython_extension(shell: Any) -> None:
    """A job's kernel calls this as it starts."""
    shell.events.register("post_execute", note_modules)
