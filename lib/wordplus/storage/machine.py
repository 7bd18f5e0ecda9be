"""How much of the machine a process may use."""

import os

THREADS_VARIABLE = "OMP_NUM_THREADS"


def threads() -> int:
    """The cores that this process may use: its share in a batch run, or else all that the system grants it."""
    import joblib

    share = os.environ.get(THREADS_VARIABLE, "")
    return int(share) if share.isdigit() and int(share) > 0 else int(joblib.cpu_count())
