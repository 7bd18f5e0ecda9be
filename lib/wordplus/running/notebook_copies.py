"""An editable copy of the notebooks. A student's has cells to answer in, and no solutions."""

import re
import shutil
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

from wordplus.errors import InputError
from wordplus.storage import paths

_SOLUTION = re.compile(r"<details><summary>Solution</summary>.*?</details>", re.DOTALL)


def _for_a_student(cells: list[Any]) -> list[Any]:
    has_exercises = any(_SOLUTION.search(cell.source) for cell in cells)
    kept = []
    for cell in cells:
        if cell.cell_type == "code" and has_exercises:
            cell.update(outputs=[], execution_count=None)  # so that a guess comes before its result
        *questions, rest = _SOLUTION.split(cell.source)
        for question in questions:
            kept.append(new_markdown_cell(question.strip()))
            kept += [new_code_cell("# Your code"), new_markdown_cell("*Your answer, in words:*")]
        cell.source = rest.strip()
        if cell.source:
            kept.append(cell)
    return kept


def make(folder: Path, for_student: bool) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: is not empty. Name a new folder.")
    unwanted = shutil.ignore_patterns(".*", "exports", "runs")
    source = paths.bundled("notebooks")
    shutil.copytree(source, folder, ignore=unwanted, copy_function=shutil.copyfile, dirs_exist_ok=True)
    if for_student:
        for path in folder.glob("*.ipynb"):
            notebook = nbformat.read(path, as_version=4)
            notebook.cells = _for_a_student(notebook.cells)
            nbformat.write(notebook, path)
