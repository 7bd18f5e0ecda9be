"""A job's executed notebook as part of the report: HTML that needs no script and no other file."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any

import nbformat
from latex2mathml.converter import convert
from nbconvert import HTMLExporter

from wordplus.running.parameters import has_tag
from wordplus.running.plans import FULL_SCALE

_CODE_OR_FORMULA = re.compile(
    r"(```.*?```|`[^`\n]*`)|\$\$(.+?)\$\$|(?<![\\\w])\$(\S[^$\n]*?)(?<!\s)\$(?!\d)", re.DOTALL
)
_LOCAL_LINK = re.compile(r"!?\[([^\]]*)\]\((?!https?:|mailto:|attachment:)([^)\s#]*)[^)\s]*\)")


def read(job_folder: Path) -> Any:
    """The executed notebook, without the widgets that only a live kernel can show."""
    notebook = nbformat.read(job_folder / "notebook.ipynb", as_version=4)
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if "application/vnd.jupyter.widget-view+json" in output.get("data", {}):
                output.data = {"text/plain": "(A widget. Run this cell to use it.)"}
    return notebook


def question(notebook: Any) -> str:
    """Its title."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and cell.source.startswith("# "):
            return cell.source[2:].partition("\n")[0].replace("*", "")
    return ""


def shown_from_published_tables(notebook: Any) -> str:
    text = ""
    for cell in notebook.cells:
        if has_tag(cell, FULL_SCALE):
            for output in cell.get("outputs", []):
                text += output.get("text") or output.get("data", {}).get("text/plain", "")
    return text


def _with_mathml(match: re.Match[str]) -> str:
    if formula := match[2] or match[3]:
        with suppress(Exception):  # the converter's errors share no narrower class
            return str(convert(" ".join(formula.split()), display="block" if match[2] else "inline"))
    return match[0]


def as_html(notebook: Any, exporter: HTMLExporter, anchors: Mapping[str, str], figures: Iterable[str]) -> str:
    """`anchors` gives the place in the report of each notebook file, and `figures` the titles of this one's."""

    def linked(match: re.Match[str]) -> str:
        return f"[{match[1]}](#{anchors[match[2]]})" if match[2] in anchors else match[1]

    cells = []
    was_published = False
    for cell in notebook.cells:
        if has_tag(cell, FULL_SCALE) != was_published:
            was_published = not was_published
            source = "the study's published tables, and not from this run" if was_published else "this run"
            cells.append(nbformat.v4.new_markdown_cell(f'<p class="source">What follows comes from {source}.</p>'))
        if cell.cell_type == "markdown":
            cell.source = _LOCAL_LINK.sub(linked, _CODE_OR_FORMULA.sub(_with_mathml, cell.source))
        cells.append(cell)
    notebook.cells = cells
    html = exporter.from_notebook_node(notebook)[0]
    for title in figures:
        html = html.replace("No description has been provided for this image", escape(title), 1)
    return html
