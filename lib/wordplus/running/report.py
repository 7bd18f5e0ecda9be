"""A run as one HTML file that needs no network: findings and figures, the notebooks, then the manifest."""

import base64
import json
import re
from html import escape
from pathlib import Path
from typing import Any

import nbformat
from latex2mathml.converter import convert
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

from wordplus.running.manifests import describe_failure

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; color: #1c1c1c }
img { max-width: 100% } figure { margin: 1rem 0 } .anchor-link, .prompt { display: none }
pre { font-size: 13px; overflow-x: auto; white-space: pre-wrap; margin: .4rem 0 }
.input_area { background: #f6f7f8; padding: .1rem .7rem; margin: .6rem 0; border-radius: 4px }
.output_subarea { overflow-x: auto } table { border-collapse: collapse; font-size: 13px; margin: .5rem 0; border: 0 }
td, th { padding: .2rem .6rem; border: 0; border-bottom: 1px solid #ddd; text-align: left }
body > details { border-top: 1px solid #ccc; padding: .5rem 0 } summary { cursor: pointer }
body > details > summary { font-weight: 600 } .failed { color: #b00020 } math[display=block] { margin: 1rem 0 }
"""
_CODE_OR_FORMULA = re.compile(
    r"(```.*?```|`[^`\n]*`)|\$\$(.+?)\$\$|(?<![\\\w])\$(\S[^$\n]*?)(?<!\s)\$(?!\d)", re.DOTALL
)
_LOCAL_LINK = re.compile(r"!?\[([^\]]*)\]\((?!https?:|#|attachment:)[^)\s]+\.\w+(#[^)]*)?\)")


def _with_mathml(match: re.Match[str]) -> str:
    if match[1]:
        return match[1]
    return str(convert(" ".join((match[2] or match[3]).split()), display="block" if match[2] else "inline"))


def _notebook(path: Path, exporter: HTMLExporter) -> str:
    try:
        notebook = nbformat.read(path, as_version=4)
    except ValueError:  # a failed job's, cut short by a kill or a full disk
        return ""
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _LOCAL_LINK.sub(r"\1", _CODE_OR_FORMULA.sub(_with_mathml, cell.source))
        for output in cell.get("outputs", []):
            if "application/vnd.jupyter.widget-view+json" in output.get("data", {}):
                output.data = {"text/plain": "(A widget. Open the notebook in JupyterLab to use it.)"}
    return str(exporter.from_notebook_node(notebook)[0])


def _list(items: list[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(item)}</li>" for item in items) + "</ul>"


def _highlights(out: Path, job: dict[str, Any]) -> str:
    findings, figures = (job["notes"].get(kind, {}) for kind in ("findings", "figures"))
    html = _list(list(findings))
    for name, title in figures.items():
        data = base64.b64encode((out / "jobs" / job["name"] / "figures" / f"{name}.png").read_bytes()).decode()
        html += f'<figure><img alt="{escape(title)}" src="data:image/png;base64,{data}"></figure>'
    return f"<h3>{escape(job['title'])}</h3>{html}" if findings or figures else ""


def _why_left_out(job: dict[str, Any]) -> str:
    if job["status"] == "stale":
        return f"its earlier result is left out, because {job['reason']}"
    return "the run was stopped before it finished" if job["selected"] else "not selected"


def render(out: Path, manifest: dict[str, Any]) -> str:
    jobs, exporter = manifest["jobs"], HTMLExporter(template_name="basic")
    failed = [f"{job['title']}: {describe_failure(job)}" for job in jobs if job["status"] == "failed"]
    done = [job for job in jobs if job["status"] == "done"]
    skipped = [f"{job['title']}: {_why_left_out(job)}." for job in jobs if job["status"] in ("not run", "stale")]
    skipped += dict.fromkeys(f"{name}: {why}" for job in done for name, why in job["notes"].get("not run", {}).items())
    title = escape(f"wordplus: {manifest['plan']}")
    page = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<style>{_STYLE}{HtmlFormatter().get_style_defs('.highlight')} .highlight {{ background: none }}</style>",
        f"<h1>{title}</h1><p>{len(done)} of {len(jobs)} jobs are done. Their tables are in <code>tables/</code>.</p>",
        f'<div class="failed"><h2>Failed</h2>{_list(failed)}</div>' if failed else "",
        '<h2 id="findings">Findings</h2>',
        *(_highlights(out, job) for job in done),
        '<h2 id="notebooks">Notebooks</h2>',
    ]
    for job in jobs:
        if job["status"] in ("done", "failed") and (path := out / "jobs" / job["name"] / "notebook.ipynb").exists():
            body = _notebook(path, exporter)
            page.append(
                f"<details{' open' * (len(jobs) == 1)}><summary>{escape(job['title'])}</summary>{body}</details>"
            )
    described = escape(json.dumps(manifest, indent=1, ensure_ascii=False))
    page.append(
        f'<h2 id="manifest">Manifest</h2><details><summary>manifest.json</summary><pre>{described}</pre></details>'
    )
    skipped += [f"{job['title']}: it failed." for job in jobs if job["status"] == "failed"]
    page.append(f'<h2 id="not-run">Not run</h2>{_list(skipped) if skipped else "<p>Nothing was left out.</p>"}</html>')
    return "\n".join(page)
