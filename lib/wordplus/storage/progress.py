"""Progress bars that stay out of logs and committed notebooks."""

import os
import sys
from typing import Any

from tqdm import tqdm


def bar(description: str, total: float | None = None, unit: str = "it") -> Any:
    """Shown on a terminal or in a notebook, for work that outlasts two seconds, unless `WORDPLUS_QUIET` is set."""
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    hidden = bool(os.environ.get("WORDPLUS_QUIET")) or not watched
    return tqdm(desc=description, total=total, unit=unit, unit_scale=True, delay=2, leave=False, disable=hidden)
