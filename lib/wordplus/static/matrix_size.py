"""The limit on a vocabulary's matrix, checked before any memory is taken."""

from wordplus.errors import InputError

MAX_NUMBERS = 10**10  # vocabulary × dimension: 40 GB as float32


def require_size(rows: int, dim: int, name: object) -> None:
    if rows * dim > MAX_NUMBERS:
        raise InputError(f"{name}: {rows:,} words × {dim:,} dimensions is over the limit of {MAX_NUMBERS:,} numbers.")
