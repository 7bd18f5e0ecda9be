"""The limit on a vocabulary's matrix, checked before any memory is used."""

import numpy as np

from wordplus.errors import InputError

MAX_NUMBERS = 10**10  # rows × dimension: 40 GB as float32


def require_size(rows: int, dim: int, name: object) -> None:
    shape = f"{name}: {rows:,} rows × {dim:,} dimensions"
    if rows * dim > MAX_NUMBERS:
        raise InputError(f"{shape} is over the limit of {MAX_NUMBERS:,} numbers.")
    try:
        np.empty(rows * dim, np.float32)  # only asks for the room, and touches none of it
    except MemoryError:
        raise InputError(f"{shape} need {4e-9 * rows * dim:.1f} GB of memory, more than can be had here.") from None
