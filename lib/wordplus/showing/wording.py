"""Pieces of sentences that the notebooks and the report share."""

from collections.abc import Sequence


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]])) or "none"
