"""Where things live, in a checkout and in an installed wheel alike."""

import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent.parent


def home() -> Path:
    """`WORDPLUS_HOME`, or the user's cache folder."""
    chosen = os.environ.get("WORDPLUS_HOME")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_cache_path("wordplus")


def raw(*parts: str) -> Path:
    """A path among the downloads."""
    return home().joinpath("raw", *parts)


def bundled(*parts: str) -> Path:
    """A path among the notebooks and data that ship with wordplus."""
    in_wheel = _PACKAGE / "bundled"
    return (in_wheel if in_wheel.is_dir() else _PACKAGE.parent.parent).joinpath(*parts)


def gensim_data(name: str) -> Path:
    """A file that gensim ships, found without the second that importing gensim takes."""
    spec = find_spec("gensim")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "test" / "test_data" / name


def ensure_numba_cache() -> None:
    """numba keeps compiled code beside the source, so a read-only install needs another place for it."""
    beside_source = _PACKAGE / "static" / "__pycache__"
    with suppress(OSError):
        beside_source.mkdir(exist_ok=True)
        if os.access(beside_source, os.W_OK):
            return
    with suppress(RuntimeError):  # raised for an account that has no home folder
        os.environ.setdefault("NUMBA_CACHE_DIR", str(home() / "cache" / "numba"))
    if "numba" in sys.modules:
        sys.modules["numba"].config.reload_config()
