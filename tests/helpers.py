import subprocess
import sys
import time

import nbformat
from nbformat import v4

WORDPLUS = [sys.executable, "-m", "wordplus"]


def wordplus(*arguments, cwd=None):
    return subprocess.run(
        [*WORDPLUS, *map(str, arguments)], capture_output=True, encoding="utf-8", cwd=cwd, timeout=900
    )


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def notebook(path, parameters, *cells):
    first = v4.new_code_cell(parameters, metadata={"tags": ["parameters"]})
    rest = [v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(v4.new_notebook(cells=[first, *rest]), path)
