"""The limit on a vocabulary's matrix, checked before any memory is used."""

from contextlib import suppress

import numpy as np

from wordplus.errors import InputError
from wordplus.storage import machine

MAX_NUMBERS = 10**10  # rows × dimension: 40 GB as float32


def require_size(rows: int, dim: int, name: object, room: float = 1, advice: str = "") -> None:
    """`room` is how many times the matrix's own size is needed."""
    shape = f"{name}: {rows:,} rows × {dim:,} dimensions"
    if rows * dim > MAX_NUMBERS:
        raise InputError(f"{shape} is over the limit of {MAX_NUMBERS:,} numbers.{advice}")
    needed = round(4 * rows * dim * room)
    if needed <= machine.memory():
        with suppress(MemoryError):
            np.empty(needed, np.uint8)  # asks for the room, under any limit on the process, and touches none of it
            return
    raise InputError(f"{shape} need {needed / 1e9:.1f} GB of memory, more than can be had here.{advice}")
