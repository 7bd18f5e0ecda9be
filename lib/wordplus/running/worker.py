"""Executes one job's notebook through papermill: `python -m wordplus.running.worker FOLDER COMMAND`.

It ends, and takes its kernel with it, when its standard input closes. That happens however its parent goes.
"""

import os
import re
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import papermill
import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

from wordplus.running import freshness, watching
from wordplus.storage import files

_STARTS = 3  # kernels that start together can collide on a port


class OwnPython(AsyncKernelManager):
    """A kernel in this environment, whichever others the user has registered."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    os._exit(1)


def _execute(folder: Path) -> dict[str, Any]:
    def literal(name: str) -> str:  # papermill treats paths as format strings
        return str(folder / name).replace("{", "{{").replace("}", "}}")

    for attempt in range(1, _STARTS + 1):
        try:
            papermill.execute_notebook(
                literal("input.ipynb"), literal(freshness.NOTEBOOK), files.read_json(folder / "parameters.json"),
                kernel_name="python3", language="python", kernel_manager_class=OwnPython, progress_bar=False,
                request_save_on_cell_execute=False, shutdown_kernel="immediate",
                extra_arguments=[f"--ext={watching.__name__}"],
            )  # fmt: skip
        except papermill.PapermillExecutionError as error:
            kind = "" if re.fullmatch("(Input|Unavailable|UnknownWord)Error", error.ename) else f"{error.ename}: "
            return {"status": "failed", "cell": error.exec_count, "error": f"{kind}{error.evalue}"}
        except RuntimeError as error:
            if attempt == _STARTS or "before replying" not in str(error):
                return {"status": "failed", "cell": None, "error": f"{error} (perhaps out of memory)"}
        else:
            break
    return {"status": "done"}


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    job, started = Path(sys.argv[1]), time.perf_counter()
    origin = freshness.origin(sys.argv[2])
    outcome = _execute(job)
    freshness.write_record(job)
    (job / "input.ipynb").unlink()
    files.write_json(job / "outcome.json", outcome | {"seconds": round(time.perf_counter() - started, 1)} | origin)
