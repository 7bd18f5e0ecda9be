"""Hashes of wordplus's own source, so that no result outlives the code that made it."""

import re
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

from wordplus.storage import files

PACKAGE = Path(__file__).resolve().parent.parent
_IMPORT = re.compile(r"^ *from wordplus([\w.]*) import (.+)", re.MULTILINE)
_FOR_TYPE_HINTS = re.compile(r"^if TYPE_CHECKING:\n(?: .*\n|\n)+", re.MULTILINE)


def _digest(sources: set[Path]) -> str:
    return files.digest({path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in sources})


def of_library() -> str:
    return _digest({path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(PACKAGE / "bundled")})


def _imported(path: Path) -> set[Path]:
    found = set()
    for module, names in _IMPORT.findall(_FOR_TYPE_HINTS.sub("", path.read_text("utf-8"))):
        place = PACKAGE.joinpath(*module.split("."))
        found |= {place.with_suffix(".py"), *(place / f"{name}.py" for name in re.findall(r"\w+", names))}
    return set(filter(Path.is_file, found))


def of_module(file: str, *packages: str) -> str:
    """For a cache key: a module, all of wordplus that it imports, and the versions of the packages that it uses.

    Call it on import, so that it describes the code that is running, whatever is edited later.
    """
    found, waiting = set(), {Path(file).resolve()}
    while waiting:
        found.add(path := waiting.pop())
        waiting |= _imported(path) - found
    return files.digest([_digest(found), *map(metadata.version, packages)])


def compiler(file: str) -> Callable[[Callable[..., Any]], Any]:
    """numba's `njit`, for a module whose functions inline those of others.

    numba's cache watches only a function's own file. But it goes by the function's name, so the key goes into that.
    """
    from numba import njit

    key = of_module(file)

    def compiled(function: Callable[..., Any]) -> Any:
        function.__qualname__ += f"_{key}"
        return njit(function, nogil=True, cache=True)

    return compiled
