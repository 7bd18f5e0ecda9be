"""A run as one HTML file that needs no network: the answer first, then the evidence, then the notebooks."""

import base64
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pygments.formatters import HtmlFormatter

from wordplus.running import manifests, report_grids, report_notebooks
from wordplus.running.manifests import Entry

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 1.5rem auto; padding: 0 1rem; color: #1c1c1c;
  overflow-wrap: anywhere } h1 { font-size: 1.6rem; margin: 0 } h2 { margin: 1.2rem 0 .4rem } p { margin: .6rem 0 }
article h1 { font-size: 1.3rem } article :is(h2, h3) { font-size: 1.05rem } .prompt { display: none }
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
_THIS_RUN = (
    "<p><em>This run computed these numbers itself. The default data is small, so they need not agree with the full "
    "study. Brackets hold a 95% interval, and n counts the items that were scored.</em></p>"
)


def _list(items: Iterable[str]) -> str:
    html = "".join(f"<li>{item}</li>" for item in items)
    return html and f"<ul>{html}</ul>"


def _image(png: bytes, title: str) -> str:
    return f'<figure><img alt="{escape(title)}" src="data:image/png;base64,{base64.b64encode(png).decode()}"></figure>'


def _link(path: str, text: str = "") -> str:
    return f'<a href="{quote(path)}">{escape(text or path)}</a>'


def _as_published(html: str) -> str:
    source = "These results come from the full study, which is stored with wordplus. This run did not compute them."
    return html and f'<div class="published"><p><em>{source}</em></p>{html}</div>'


class _Job:
    """A finished or failed job. What it took from the published tables is kept apart from what it computed."""

    def __init__(self, out: Path, entry: Entry) -> None:
        self.entry = entry
        self.folder = manifests.folder_of(out, entry)
        self.anchor = f"job-{entry['name']}"
        self.notebook = report_notebooks.read(self.folder)
        question = report_notebooks.question(self.notebook)
        self.heading = escape(f"{question} ({entry['title']})" if question else entry["title"])
        self._published_text = report_notebooks.shown_from_published_tables(self.notebook)

    def notes(self, kind: str) -> dict[str, Any]:
        return self.entry["notes"].get(kind, {})

    def sentences(self, kind: str, published: bool) -> list[str]:
        return [escape(text) for text in self.notes(kind) if (text in self._published_text) == published]

    def figures(self, published: bool) -> list[str]:
        return [
            _image((self.folder / f"figures/{name}.png").read_bytes(), title)
            for name, title in self.notes("figures").items()
            if name.startswith("study-") == published
        ]

    def evidence(self, published: bool) -> str:
        html = _list(self.sentences("findings", published)) + "".join(self.figures(published))
        return html and f'<h3><a href="#{self.anchor}">{self.heading}</a></h3>{html}'

    def conclusions(self, published: bool) -> str:
        return "".join(f"<p>{text}</p>" for text in self.sentences("conclusions", published))


def _what_was_run(entries: list[Entry]) -> str:
    ran = [job for job in entries if job["status"] == "done" and "earlier" not in job]
    html = f"<p>This run finished {len(ran):,} of the plan's jobs, out of {len(entries):,}. "
    html += "Each job is one run of a notebook.</p>"
    if ran:
        html += f"<p>Date: {ran[0]['date'][:10]}. Command: <code>{escape(ran[0]['command'])}</code></p>"
    earlier = {job["stage"]: job.get("date", "undated")[:10] for job in entries if "earlier" in job}
    if earlier:
        html += "<p>Some results were kept from an earlier run, whose inputs or wordplus may have differed:</p>"
        html += _list(escape(f"{stage} ({date})") for stage, date in earlier.items())
    return html


def _answer(out: Path, done: list[_Job]) -> str:
    html = ""
    for job in done:
        if stored := job.conclusions(published=True):
            html += _as_published(stored + "".join(job.figures(published=True)[:1]))
    for stage, entries in manifests.by_stage([job.entry for job in done]).items():
        if grid := report_grids.compare(out, entries):
            title = f"The {len(entries):,} settings of {stage}, with 95% intervals"
            html += f"<h3>{escape(title)}</h3>{grid.html}{_image(grid.figure, title)}"
    for job in done:
        if found := job.conclusions(published=False):
            html += f"<h3>{job.heading}</h3>{found}"
            exports = f"jobs/{job.folder.name}/exports/"
            if uses := job.notes("files"):
                html += "<p>The files to use, if you have the run's folder:</p>"
                html += _list(f"{_link(exports + name, name)}: {escape(use)}" for name, use in uses.items())
    return html


def _left_out(entries: list[Entry]) -> list[str]:
    reasons = {}
    for job in entries:
        if job["status"] == "done":
            reasons.update(job["notes"].get("not run", {}))
        elif job["status"] == "failed":
            reasons[job["title"]] = "it failed."
        else:
            reasons[job["title"]] = "the run was stopped before it finished." if job["selected"] else "not selected."
    return [escape(f"{name}: {reason}") for name, reason in reasons.items()]


def _files(out: Path, manifest: dict[str, Any], gathered: list[str]) -> str:
    names = [name for name in gathered if name.startswith("tables/")]
    for job in manifest["jobs"]:
        # The pattern takes in the job's earlier folders, where the user's own work stays.
        exports = sorted(out.glob(f"jobs/{job['name']}*/exports/**/*"))
        names += [path.relative_to(out).as_posix() for path in exports if path.is_file()]
    note = "<p>These files lie in the run's folder. If this report was sent without it, the links do not work.</p>"
    return note + _list(map(_link, [*names, "manifest.json"]))


def _notebooks(jobs: list[_Job], sources: dict[str, Path]) -> str:
    exporter = report_notebooks.Exporter({job.entry["notebook"]: job.anchor for job in reversed(jobs)})
    html = _list(f'<a href="#{job.anchor}">{job.heading}</a>' for job in jobs)
    for job in jobs:
        body = exporter.html(job.notebook, sources[job.entry["name"]].parent, job.notes("figures").values())
        body = body.replace('papermill-error-cell"', f'{job.anchor}-error"')
        html += f'<article id="{job.anchor}"><h3>{escape(job.entry["title"])}</h3>{body}</article>'
    return html


def render(out: Path, manifest: dict[str, Any], gathered: list[str], sources: dict[str, Path]) -> str:
    """`gathered` names the files that are written beside the report, and `sources` gives each job's notebook."""
    entries = manifest["jobs"]
    jobs = [_Job(out, entry) for entry in entries if "folder" in entry]
    jobs.sort(key=lambda job: job.entry["notebook"])
    done = [job for job in jobs if job.entry["status"] == "done"]
    failed = _list(escape(manifests.describe_failure(job)) for job in entries if job["status"] == "failed")
    published = "".join(job.evidence(published=True) for job in done)
    found = "".join(job.evidence(published=False) for job in done)
    if published and found:
        found = _THIS_RUN + found
    left_out = _left_out(entries)
    sections = {
        "Failed": failed and f'<div class="failed">{failed}</div>',
        "The answer": _answer(out, done),
        "What this run found": found,
        "The published study": _as_published(published),
        "Not run": _list(left_out) or "<p>Nothing was left out.</p>",
        "Files": _files(out, manifest, gathered),
        "Notebooks": _notebooks(jobs, sources),
    }
    anchors = {name: name.lower().replace(" ", "-") for name, html in sections.items() if html}
    title = escape(f"wordplus: {manifest['plan']}")
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<style>{_STYLE}{HtmlFormatter().get_style_defs('.highlight')} .highlight {{ background: none }}</style>",
        f"<h1>{title}</h1>{_what_was_run(entries)}",
    ]
    if left_out:
        parts.append('<p><a href="#not-run">Some things were not run.</a></p>')
    parts.append("<nav>" + "".join(f'<a href="#{anchor}">{name}</a>' for name, anchor in anchors.items()) + "</nav>")
    parts += [f'<h2 id="{anchor}">{name}</h2>{sections[name]}' for name, anchor in anchors.items()]
    return "\n".join([*parts, "</html>"])
