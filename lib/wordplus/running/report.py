"""A run as one HTML file that needs no network: the answer first, then the evidence, then the notebooks."""

import base64
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

from wordplus.running import manifests, report_grids, report_notebooks
from wordplus.running.manifests import Entry, describe_failure
from wordplus.showing.wording import listed

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 1.5rem auto; padding: 0 1rem; color: #1c1c1c;
  overflow-wrap: anywhere } h1 { font-size: 1.6rem; margin: 0 } h2 { margin: 1.2rem 0 .4rem } p { margin: .6rem 0 }
h4 { font-size: 1.3rem } h5, h6 { font-size: 1.05rem; margin: 1.2rem 0 .4rem } .prompt { display: none }
figure { margin: 1rem 0 } figure, .output_subarea, .table, .rendered_html { overflow-x: auto } img { max-width: 100% }
figure > img, .output_png img { min-width: 44rem } math[display=block] { margin: 1rem 0 }
pre { font-size: 13px; white-space: pre-wrap; margin: .4rem 0 } summary { cursor: pointer }
.input_area { background: #f6f7f8; padding: .1rem .7rem; margin: .6rem 0; border-radius: 4px }
table { border-collapse: collapse; font-size: 13px; margin: .5rem 0; border: 0; overflow-wrap: normal }
td, th { padding: .2rem .6rem; border: 0; border-bottom: 1px solid #ddd; text-align: left }
body .dataframe thead th { text-align: left }
.failed { color: #b00020 } article { border-top: 1px solid #ccc } nav a { margin-right: 1rem; display: inline-block }
.published, .source { border-left: 4px solid #0173b2; padding-left: .8rem } .source { font-style: italic }
@media print { body { max-width: none; margin: 0 } figure > img, .output_png img { min-width: 0 } nav { display: none }
  figure, .output_subarea, .table, .rendered_html { overflow: visible } figure, tr { break-inside: avoid }
  table { font-size: 9px; overflow-wrap: anywhere } td, th { padding: .1rem .2rem }
  article details::details-content { content-visibility: visible } }
"""
_INPUTS = ("corpus", "model", "usages", "pairs")
_PUBLISHED_FIGURE = "study-"
_THIS_RUN = (
    "<p><em>This run computed these numbers itself. The default data is small, so they need not agree with the full "
    "study. Brackets hold a 95% interval, and n counts the items that were scored.</em></p>"
)


def _list(items: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{item}</li>" for item in items) + "</ul>"


def _embedded(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def _image(png: bytes, for_phone: bytes | None, title: str) -> str:
    html = f'<img alt="{escape(title)}" src="{_embedded(png)}">'
    if for_phone:
        html = (
            f'<picture><source media="screen and (max-width: 36rem)" srcset="{_embedded(for_phone)}">{html}</picture>'
        )
    return f"<figure>{html}</figure>"


def _link(path: str, text: str = "") -> str:
    return f'<a href="{quote(path)}">{escape(text or path)}</a>'


def _as_published(html: str) -> str:
    source = "These results come from the full study, which is stored with wordplus. This run did not compute them."
    return f'<div class="published"><p><em>{source}</em></p>{html}</div>'


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class _Job:
    """A finished or failed job. What it took from the published tables is kept apart from what it computed."""

    def __init__(self, out: Path, entry: Entry) -> None:
        self.entry, self.folder, self.anchor = entry, out / "jobs" / entry["name"], f"job-{entry['name']}"
        self.notebook = report_notebooks.read(self.folder / "notebook.ipynb")
        self.question = report_notebooks.question(self.notebook)
        self.heading = escape(f"{self.question} ({entry['title']})" if self.question else entry["title"])
        self._published_text = report_notebooks.printed_from_published_tables(self.notebook)
        exports = manifests.made_by(out, entry, "exports/**/*")
        self.files = [path.relative_to(out).as_posix() for path in exports if path.is_file()]

    def notes(self, kind: str) -> dict[str, Any]:
        return dict(self.entry["notes"].get(kind, {}))

    def sentences(self, kind: str, published: bool = False) -> list[str]:
        return [escape(text) for text in self.notes(kind) if (text in self._published_text) == published]

    def _figure(self, name: str, title: str) -> str:
        wide, narrow = (self.folder / kind / f"{name}.png" for kind in ("figures", "phone"))
        return _image(wide.read_bytes(), narrow.read_bytes() if narrow.exists() else None, title)

    def figures(self, published: bool = False) -> list[str]:
        return [
            self._figure(name, title)
            for name, title in self.notes("figures").items()
            if name.startswith(_PUBLISHED_FIGURE) == published
        ]

    def evidence(self, published: bool = False) -> str:
        findings, figures = self.sentences("findings", published), self.figures(published)
        heading = f'<h3><a href="#{self.anchor}">{self.heading}</a></h3>'
        return heading + (_list(findings) if findings else "") + "".join(figures) if findings or figures else ""

    def files_to_use(self) -> list[str]:
        named = self.notes("files").items()
        return [f"{_link(f'jobs/{self.folder.name}/exports/{name}', name)}, for {escape(use)}" for name, use in named]


def _inputs(job: Entry) -> list[str]:
    """A corpus replaces the default model, and pairs replace the default usages."""
    given = {name: job["parameters"][name] for name in _INPUTS if job.get("parameters", {}).get(name)}
    replaced = {"model": "corpus", "usages": "pairs"}
    return [
        f"the {name} <code>{escape(' + '.join(map(str, value)) if isinstance(value, list) else str(value))}</code>"
        for name, value in given.items()
        if replaced.get(name) not in given
    ]


def _what_was_run(manifest: dict[str, Any], done: Sequence[_Job]) -> str:
    entries = [job.entry for job in done]
    inputs = list(dict.fromkeys(one for entry in entries for one in _inputs(entry)))
    shown = inputs[:4] + [_counted(len(inputs) - 4, "other input")] * (len(inputs) > 4)
    dates = sorted({entry["date"][:10] for entry in entries if entry.get("date")})
    commands = dict.fromkeys(entry["command"] for entry in entries if entry.get("command"))
    text = f"This run finished {len(done):,} of {_counted(len(manifest['jobs']), 'job')}"
    text += f" on {' to '.join(dict.fromkeys([dates[0], dates[-1]]))}" if dates else ""
    text += f", using {listed(shown)}." if shown else "."
    text += " Each job is one run of a notebook."
    text += "".join(f" Command: <code>{escape(command)}</code>" for command in list(commands)[-1:])
    return f"<p>{text}</p>"


def _answer(done: Sequence[_Job], has_grid: bool) -> str:
    html = ""
    for job in done:
        if stored := job.sentences("conclusions", published=True):
            html += _as_published("".join([*(f"<p>{text}</p>" for text in stored), *job.figures(published=True)[:1]]))
    concluding = [job for job in done if job.sentences("conclusions") and not has_grid]
    for job in concluding:
        html += f"<h3>{job.heading}</h3>" * (len(done) > 1)
        html += "".join(f"<p>{text}</p>" for text in job.sentences("conclusions"))
        html += f"<p>The files to use:</p>{_list(files)}" if (files := job.files_to_use()) else ""
    return html


def _grids(out: Path, done: Sequence[_Job]) -> str:
    stages, html = defaultdict(list), ""
    for job in done:
        stages[job.entry["stage"]].append(job.entry)
    for stage, entries in stages.items():
        if len(entries) > 1 and (grid := report_grids.compare(out, entries)):
            title = f"Scores across the {len(entries):,} settings of {stage}, with 95% intervals"
            html += f"<h3>{escape(title)}</h3><p>{escape(grid.summary)}</p>"
            html += f'<div class="table">{grid.table}</div><p>{report_grids.WARNING}</p>'
            html += _image(grid.figure, grid.figure_for_phone, title)
    return html


def _left_out(entries: Sequence[Entry]) -> list[str]:
    def why(job: Entry) -> str:
        if job["status"] == "stale":
            return f"its earlier result is left out, because {job['reason']}"
        if job["status"] == "failed":
            return "it failed"
        return "the run was stopped before it finished" if job["selected"] else "not selected"

    whole = [f"{job['title']}: {why(job)}." for job in entries if job["status"] != "done"]
    done = [job for job in entries if job["status"] == "done"]
    parts = [f"{name}: {reason}" for job in done for name, reason in job["notes"].get("not run", {}).items()]
    return list(map(escape, dict.fromkeys(whole + parts)))


def _files(out: Path, done: Sequence[_Job]) -> str:
    gathered = {path.name for job in done for path in manifests.made_by(out, job.entry, "tables/*.csv")}
    paths = [*(f"tables/{name}" for name in sorted(gathered)), *(path for job in done for path in job.files)]
    return _list(map(_link, [*paths, "manifest.json"]))


def _notebooks(jobs: Sequence[_Job]) -> str:
    jobs, exporter = [job for job in jobs if job.notebook], HTMLExporter(template_name="basic")
    anchors = {job.entry["notebook"]: job.anchor for job in reversed(jobs)}
    html = _list(f'<a href="#{job.anchor}">{job.heading}</a>' for job in jobs)
    for job in jobs:
        body = report_notebooks.as_html(job.notebook, exporter, anchors, job.notes("figures").values())
        html += f'<article id="{job.anchor}"><h3>{escape(job.entry["title"])}</h3>{body}</article>'
    return html


def render(out: Path, manifest: dict[str, Any]) -> str:
    entries = manifest["jobs"]
    jobs = [_Job(out, entry) for entry in entries if entry["status"] in ("done", "failed")]
    jobs.sort(key=lambda job: job.entry["notebook"])
    done, left_out = [job for job in jobs if job.entry["status"] == "done"], _left_out(entries)
    failed = [escape(f"{job['title']}: {describe_failure(job)}") for job in entries if job["status"] == "failed"]
    grids, published = _grids(out, done), "".join(job.evidence(published=True) for job in done)
    found = "".join(job.evidence() for job in done)
    described = escape(json.dumps(manifest, indent=1, ensure_ascii=False))
    sections = {
        "Failed": failed and f'<div class="failed">{_list(failed)}</div>',
        "The answer": _answer(done, bool(grids)) + grids,
        "What this run found": found and _THIS_RUN * bool(published) + found,
        "The published study": published and _as_published(published),
        "Not run": _list(left_out) if left_out else "<p>Nothing was left out.</p>",
        "Files": _files(out, done)
        + f"<details><summary>The manifest in full</summary><pre>{described}</pre></details>",
        "Notebooks": _notebooks(jobs),
    }
    names = {name: name.lower().replace(" ", "-") for name, html in sections.items() if html}
    title = escape(f"wordplus: {manifest['plan']}")
    return "\n".join(
        [
            f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<style>{_STYLE}{HtmlFormatter().get_style_defs('.highlight')} .highlight {{ background: none }}</style>",
            f"<h1>{title}</h1>{_what_was_run(manifest, done)}",
            f'<p><a href="#not-run">{_counted(len(left_out), "thing")} could not be included.</a></p>' * bool(left_out),
            "<nav>" + "".join(f'<a href="#{anchor}">{name}</a>' for name, anchor in names.items()) + "</nav>",
            *(f'<h2 id="{anchor}">{name}</h2>{sections[name]}' for name, anchor in names.items()),
            "</html>",
        ]
    )
