import ast
import subprocess
import sys
import time
from types import ModuleType

import nbformat
from nbformat import v4

from wordplus.storage import paths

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


def definitions(number, **given):
    """A notebook's parameters, imports, CONSTANTS, functions and classes, with `given` on top. Nothing else is run."""
    (path,) = paths.bundled("notebooks").glob(f"{number}_*.ipynb")
    module = ModuleType(path.stem)
    for cell in nbformat.read(path, 4).cells:
        for node in ast.parse(cell.source).body if cell.cell_type == "code" else []:
            is_constant = isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).isupper()
            is_definition = isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)
            if is_constant or is_definition or "parameters" in cell.metadata.get("tags", []):
                exec(compile(ast.Module([node], []), path.name, "exec"), vars(module))
    vars(module).update(given)
    return module
