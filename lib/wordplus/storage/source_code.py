"""Hashes of wordplus's own source, so that no result outlives the code that made it."""

from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from wordplus.storage import files

PACKAGE = Path(__file__).resolve().parent.parent


def of_library(folders: Iterable[str] = (".",), packages: Iterable[str] = ()) -> str:
    """A hash of all the source in these folders of wordplus, and of the versions of other packages.

    For a cache key, call it on import, so that it describes the code that is running, whatever is edited later.
    """
    sources = [path.read_text("utf-8") for folder in folders for path in sorted((PACKAGE / folder).rglob("*.py"))]
    return files.digest([sources, *map(metadata.version, packages)])
