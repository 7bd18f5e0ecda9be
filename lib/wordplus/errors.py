"""The two errors that a user is expected to meet."""

import difflib
from collections.abc import Iterable
from numbers import Integral


class InputError(ValueError):
    """A file, name or setting cannot be used. The message says which, and why."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of the traceback."""
        return [f"{type(self).__name__}: {self}"]


class UnavailableError(InputError):
    """A data set, model or package cannot be had here. The message says how to get it."""


def first_line(error: BaseException) -> str:
    """Of another library's message, which may run to pages."""
    return str(error).strip().partition("\n")[0][:200]


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence offering the nearest known names, or nothing when none is near."""
    nearest = difflib.get_close_matches(str(name).lower(), list(known), n=3, cutoff=0.7)
    return f" Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""


def require_choice(what: str, name: object, choices: Iterable[str]) -> None:
    known = list(choices)
    if name not in known:
        hint = suggestion(str(name), known)
        raise InputError(f"Unknown {what} {name!r}.{hint} The choices are: {', '.join(known)}.")


def require_count(what: str, value: object, lowest: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < lowest:
        raise InputError(f"{what} must be a whole number, {lowest} or more, not {value!r:.40}.")
    return int(value)
