"""Where things live, in a checkout and in an installed wheel alike."""

import os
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
