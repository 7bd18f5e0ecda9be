"""Hashes of wordplus's own source, so that no result outlives the code that made it."""

import ast
from importlib import metadata
from pathlib import Path

from wordplus.storage import files

PACKAGE = Path(__file__).resolve().parent.parent


def _digest(sources: set[Path]) -> str:
    return files.digest({path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in sources})


def of_library() -> str:
    return _digest(set(PACKAGE.glob("*.py")) | set(PACKAGE.glob("*/*.py")))


def _imported_siblings(path: Path) -> set[Path]:
    """Imports for type hints alone sit under an `if`, and so do not count."""
    own_package, names = f"wordplus.{path.parent.name}", set[str]()
    for statement in ast.parse(path.read_bytes()).body:
        if isinstance(statement, ast.ImportFrom) and statement.module == own_package:
            names.update(alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom) and str(statement.module).startswith(f"{own_package}."):
            names.add(str(statement.module).rpartition(".")[2])
    return {path.with_name(f"{name}.py") for name in names}


def of_module(file: str, *packages: str) -> str:
    """For a cache key: a module, all that it imports from its own folder, and the versions of the packages it uses.

    Call it on import, so that it describes the code that is running, whatever is edited later.
    """
    found, waiting = set(), {Path(file).resolve()}
    while waiting:
        found.add(path := waiting.pop())
        waiting |= _imported_siblings(path) - found
    return files.digest([_digest(found), *map(metadata.version, packages)])
