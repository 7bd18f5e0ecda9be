"""The notebooks as a student gets them: with cells to answer in, and without solutions or outputs."""

import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

_SOLUTION = re.compile(r"<details><summary>Solution</summary>.*?</details>", re.DOTALL)


def without_solutions(notebook: Any) -> Any:
    cells = []
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None  # so that a guess comes before its result
        *questions, rest = _SOLUTION.split(cell.source) if cell.cell_type == "markdown" else [cell.source]
        for question in questions:
            answers = [new_code_cell("# Your code"), new_markdown_cell("*Your answer, in words:*")]
            cells += [new_markdown_cell(question.strip()), *answers]
        cell.source = rest.strip()
        cells += [cell] if cell.source else []
    notebook.cells = cells
    return notebook


def convert(folder: Path) -> None:
    for path in folder.glob("*.ipynb"):
        nbformat.write(without_solutions(nbformat.read(path, as_version=4)), path)
