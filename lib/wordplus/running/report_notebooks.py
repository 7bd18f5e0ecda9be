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

from wordplus.running.plans import FULL_SCALE

_CODE_OR_FORMULA = re.compile(
    r"(```.*?```|`[^`\n]*`)|\$\$(.+?)\$\$|(?<![\\\w])\$(\S[^$\n]*?)(?<!\s)\$(?!\d)", re.DOTALL
)
_LOCAL_LINK = re.compile(r"!?\[([^\]]*)\]\((?!https?:|mailto:|attachment:)([^)\s#]*)[^)\s]*\)")
_HEADING = re.compile(r'<h([1-6]) id="[^"]*">(.*?)<a class="anchor-link"[^>]*>[^<]*</a></h\1>', re.DOTALL)
_NO_DESCRIPTION = re.compile("No description has been provided for this image")


def read(path: Path) -> Any:
    """None if there is no notebook, or if a kill or a full disk cut it short."""
    with suppress(OSError, ValueError):
        return nbformat.read(path, as_version=4)
    return None


def question(notebook: Any) -> str:
    """Its title."""
    prose = (cell.source for cell in getattr(notebook, "cells", []) if cell.cell_type == "markdown")
    return next((text[2:].partition("\n")[0].replace("*", "") for text in prose if text.startswith("# ")), "")


def printed_from_published_tables(notebook: Any) -> str:
    cells = [cell for cell in getattr(notebook, "cells", []) if FULL_SCALE in cell.metadata.get("tags", [])]
    return "".join(output.get("text", "") for cell in cells for output in cell.get("outputs", []))


def _with_mathml(match: re.Match[str]) -> str:
    if formula := match[2] or match[3]:
        with suppress(Exception):  # the converter's errors share no narrower class
            return str(convert(" ".join(formula.split()), display="block" if match[2] else "inline"))
    return match[0]


def as_html(notebook: Any, exporter: HTMLExporter, anchors: Mapping[str, str], figures: Iterable[str]) -> str:
    """`anchors` gives the place in the report of each notebook file, and `figures` the titles of this one's."""

    def linked(match: re.Match[str]) -> str:
        return f"[{match[1]}](#{anchors[match[2]]})" if match[2] in anchors else match[1]

    def demoted(match: re.Match[str]) -> str:
        level = min(int(match[1]) + 3, 6)
        return f"<h{level}>{match[2]}</h{level}>"

    notebook.metadata.pop("widgets", None)
    cells, was_published = [], False
    for cell in notebook.cells:
        if (is_published := FULL_SCALE in cell.metadata.get("tags", [])) != was_published:
            source = "the study's published tables, and not from this run" if is_published else "this run"
            cells.append(nbformat.v4.new_markdown_cell(f'<p class="source">What follows comes from {source}.</p>'))
        was_published = is_published
        if cell.cell_type == "markdown":
            cell.source = _LOCAL_LINK.sub(linked, _CODE_OR_FORMULA.sub(_with_mathml, cell.source))
        for output in cell.get("outputs", []):
            if "application/vnd.jupyter.widget-view+json" in output.get("data", {}):
                output.data = {"text/plain": "(A widget. Open the notebook in JupyterLab to use it.)"}
        cells.append(cell)
    notebook.cells, titles = cells, iter(figures)
    html = _HEADING.sub(demoted, str(exporter.from_notebook_node(notebook)[0]))
    html = re.sub(r' id="cell-id=[^"]*"', "", html)  # a grid's jobs all have the same ones
    return _NO_DESCRIPTION.sub(lambda _: escape(next(titles, "The figure that the code above draws")), html)
