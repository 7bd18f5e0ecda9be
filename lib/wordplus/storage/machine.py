"""How much of the machine a process may use."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

THREADS_VARIABLE = "OMP_NUM_THREADS"
_CONTAINERS_MEMORY = Path("/sys/fs/cgroup/memory.max")


def threads() -> int:
    """The cores that this process may use: its share in a batch run, or else all that the system grants it."""
    import joblib

    share = os.environ.get(THREADS_VARIABLE, "")
    return int(share) if share.isdigit() and int(share) > 0 else joblib.cpu_count()


@cache
def memory() -> int:
    """In bytes: the machine's, or a container's limit if that is lower."""
    import psutil

    whole = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # no such file, or "max"
        return min(whole, int(_CONTAINERS_MEMORY.read_text()))
    return whole
