"""A job's executed notebook as part of the report: HTML that needs no script and no other file."""

from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from jinja2 import pass_context
from latex2mathml.converter import convert
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from wordplus.running.parameters import has_tag
from wordplus.running.plans import FULL_SCALE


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


def _mathml(formula: str, display: str) -> str:
    """Empty if the formula cannot be read. The converter knows `aligned` only under the name `align*`."""
    try:
        return convert(" ".join(formula.replace("{aligned}", "{align*}").split()), display=display)
    except Exception:  # the converter's errors share no narrower class
        return ""


class _Renderer(IPythonRenderer):
    anchors: Mapping[str, str]

    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline") or super().inline_math(body)

    def block_math(self, body: str) -> str:
        return _mathml(body, "block") or super().block_math(body)

    def latex_environment(self, name: str, body: str) -> str:
        return _mathml(f"\\begin{{{name}}}{body}\\end{{{name}}}", "block") or super().latex_environment(name, body)

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return super().image(text, unquote(url), title)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """A link to a file would lead nowhere, unless it is a notebook of this report."""
        if url.startswith(("http:", "https:", "mailto:")):
            return super().link(text, url, title)
        anchor = self.anchors.get(unquote(url).partition("#")[0])
        return super().link(text, f"#{anchor}", title) if anchor else text


class Exporter(HTMLExporter):
    def __init__(self, anchors: Mapping[str, str]) -> None:
        """`anchors` gives the place in the report of each notebook file."""
        super().__init__(template_name="basic")
        self.anchors = anchors

    @pass_context
    def markdown2html(self, context: Any, source: str) -> str:
        folder, attachments = context["resources"]["metadata"]["path"], context.get("cell", {}).get("attachments")
        renderer = _Renderer(False, embed_images=True, exclude_anchor_links=True, path=folder, attachments=attachments)
        renderer.anchors = self.anchors
        return MarkdownWithMath(renderer).render(source)

    def html(self, notebook: Any, folder: Path, figures: Iterable[str]) -> str:
        """`folder` holds the notebook's images, and `figures` are the titles of those that it drew."""
        cells = []
        was_published = False
        for cell in notebook.cells:
            if has_tag(cell, FULL_SCALE) != was_published:
                was_published = not was_published
                source = "the study's published tables, and not from this run" if was_published else "this run"
                cells.append(nbformat.v4.new_markdown_cell(f'<p class="source">What follows comes from {source}.</p>'))
            cells.append(cell)
        notebook.cells = cells
        html = self.from_notebook_node(notebook, {"metadata": {"path": str(folder)}})[0]
        for title in figures:
            html = html.replace("No description has been provided for this image", escape(title), 1)
        return html
