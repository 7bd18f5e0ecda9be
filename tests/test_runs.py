import json
import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest
from helpers import WORDPLUS, notebook, wait_for, wordplus
from nbformat import v4
from PIL import Image

from wordplus.storage import machine, paths, tables

WORD = "<script>document.title='ran'</script> $x^$"
TOY = """
import os, pathlib, time
import pandas as pd
import wordplus as wp
from wordplus.notebook import answer
from wordplus.showing import outputs, plots

pathlib.Path(f"started-{x}-{os.getpid()}").write_text(os.environ["OMP_NUM_THREADS"])
while pathlib.Path("hold").exists():
    time.sleep(0.05)
assert not pathlib.Path(f"break-{x}").exists(), "asked to break"
table = outputs.record("scores", pd.DataFrame({"view": [word, "=1+1"], "score": x / 10, "low": 0, "high": 1}))
outputs.finding(f"{word} gave {x}")
outputs.conclusion(f"Warning about {x}.")
items = pd.DataFrame({"group": range(100), "scored": True})
answer(word, wp.Result("quiz", "accuracy", items.assign(correct=items["group"] < 25 * x)))
plots.dots(table, "view", "score")
plots.show("toy", word)
table
"""


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plan {x}")
    prose = r"So $a_1 + b_1$: $$\frac{1}{2}$$ but $x^$ is no formula. See [itself](toy.ipynb) and [other](b.ipynb)."
    notebook(folder / "toy.ipynb", 'x = 0\nword = "a"', v4.new_markdown_cell(prose), TOY)
    (folder / "toy.yaml").write_text(
        json.dumps([{"notebook": "toy", "parameters": {"word": WORD}, "grid": {"x": [1, 2, 3]}}])
    )
    return folder / "toy.yaml"


@pytest.fixture(scope="module")
def finished(plan):
    """A run in which one job failed at first, with both attempts' output."""
    (plan.parent / "break-2").touch()
    first = wordplus("run", plan, "--jobs", 2, cwd=plan.parent)
    threads = {path.read_text() for path in plan.parent.glob("started-*")}
    (plan.parent / "break-2").unlink()
    return plan.parent / "runs" / "toy", first, wordplus("run", plan, "--resume", cwd=plan.parent), threads


def test_a_failure_is_named_and_resuming_does_only_that(plan, finished):
    out, first, second, threads = finished
    assert first.returncode == 1 and "toy x=2: toy.ipynb, cell 3: AssertionError: asked to break" in first.stderr
    assert threads == {str(max(1, machine.threads() // 2))}
    assert second.returncode == 0 and "1 to run, 2 kept from an earlier run" in second.stdout
    assert sorted(path.name[8] for path in plan.parent.glob("started-*")) == list("1223")
    gathered = tables.read_csv(out / "tables" / "scores.csv")
    assert gathered.query("view == '=1+1'")[["x", "score"]].to_numpy().tolist() == [[1, 0.1], [2, 0.2], [3, 0.3]]


def test_the_report_opens_offline_with_formulas_and_plain_words(finished, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url.split(":")[0]))
    page.goto((finished[0] / "report.html").as_uri())
    assert set(requests) <= {"file", "data"} and page.locator("script").count() == 0
    sections = ["The answer", "What this run found", "Not run", "Files", "Notebooks"]
    assert page.locator("body > h2").all_inner_texts() == page.locator("nav a").all_inner_texts() == sections
    assert page.locator("h3 + ul li").first.inner_text() == f"{WORD} gave 1"
    assert page.locator("article .output_html p").first.inner_text() == f"{WORD} gave 1"
    above, below = (page.locator("mfrac > *").nth(k).bounding_box() for k in (0, 1))
    assert above["y"] < below["y"] and page.locator("msub").count() == 6
    assert "but $x^$ is no formula" in page.locator("article").first.inner_text()
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 7
    assert page.evaluate("[...document.images].slice(1).map(image => image.alt)") == [WORD] * 6


def test_a_grid_names_its_winner_and_keeps_every_conclusion(finished, page):
    page.goto((finished[0] / "report.html").as_uri())
    rows = [row.split("\t") for row in page.locator(".table tbody tr").all_inner_texts()]
    assert [(row[1], row[2], row[3][:5], row[4][:6]) for row in rows] == [
        ("x=3", WORD, "0.750", ""),
        ("x=2", WORD, "0.500", "+0.250"),
        ("x=1", WORD, "0.250", "+0.500"),
    ]
    said = page.locator("body > p").all_inner_texts()
    assert any(text.startswith(f"quiz: x=3 ({WORD}) did best") and "clearly ahead" in text for text in said)
    assert {f"Warning about {x}." for x in (1, 2, 3)} <= set(said)
    assert "flatters itself" in page.content() and "wordplus run" in page.locator("p code").first.inner_text()


def test_ones_own_markdown_is_shown_as_written_and_each_failure_has_its_own_link(page, tmp_path, write):
    prose = "`models[0](word)` and `$a$`\n\n    rows[1](x)\n\n![mine](<my plots/é.png>) <img src='my plots/é.png'>\n\n"
    aligned = r"\begin{aligned} a &= b \\ c &= d \end{aligned}"
    cell = v4.new_markdown_cell(f"{prose}$${aligned}$$\n\n{aligned}")
    Image.new("RGB", (7, 5)).save(write("study/my plots/é.png", ""))
    notebook(tmp_path / "study/mine.ipynb", "x = 0", cell, "assert x == 0, f'broke at {x}'")
    plan = write("study/plan.yaml", "- {notebook: mine, grid: {x: [1, 2]}}")
    assert wordplus("run", plan, "--jobs", 2, cwd=tmp_path).returncode == 1
    page.goto((tmp_path / "runs/plan/report.html").as_uri())
    first = page.locator("article").first
    assert [text.strip() for text in first.locator("code").all_inner_texts()] == [
        "models[0](word)",
        "$a$",
        "rows[1](x)",
    ]
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [7] * 4
    assert ["".join(text.split()) for text in first.locator("mtr").all_text_contents()] == ["a=b", "c=d"] * 2
    for article in page.locator("article").all():
        target = article.locator("a[href^='#']").get_attribute("href")
        assert page.locator(target).count() == article.locator(target).count() == 1
    assert "If this report was sent without it" in page.inner_text("body")


def test_every_link_in_the_report_leads_somewhere(finished, page):
    page.goto((finished[0] / "report.html").as_uri())
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(one => one.id)")
    links = page.evaluate("[...document.links].map(one => one.getAttribute('href'))")
    assert "tables/scores.csv" in links
    assert all(ids.count(link[1:]) == 1 if link[0] == "#" else (finished[0] / link).is_file() for link in links)
    assert page.get_by_role("link", name="itself").count() == 3 and not page.get_by_role("link", name="other").count()


def test_the_report_fits_a_phone_and_prints_whole(finished, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((finished[0] / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    # At 60 pixels to the inch, a label is 8 pixels high. A figure has at least 100 dots to the inch.
    scales = page.evaluate("[...document.images].map(image => image.width / image.naturalWidth)")
    assert min(scales) * 100 > 60
    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    assert page.locator("article table").last.is_visible()
    assert page.evaluate("[...document.querySelectorAll('img, table')].every(one => one.offsetWidth <= 700)")


def test_publishing_and_checking_a_rerun(finished, tmp_path):
    assert wordplus("publish", finished[0], "--results", tmp_path).stdout == "Published: toy\n"
    path = tmp_path / "toy" / "scores.csv"
    original = tables.read_csv(path)
    for shift, status in [(0.01, 0), (0.03, 1)]:
        tables.write_csv(original.assign(score=original["score"] + shift), path)
        assert wordplus("check", finished[0], "--results", tmp_path).returncode == status


def test_what_a_full_scale_cell_finds_is_marked_as_published(tmp_path, write):
    stored = v4.new_code_cell("finding('From the study.')", metadata={"tags": ["full-scale"]})
    notebook(tmp_path / "toy.ipynb", "", "from wordplus.showing.outputs import finding\nfinding('Live.')", stored)
    assert wordplus("run", write("toy.yaml", "- toy"), cwd=tmp_path).returncode == 0
    found, published = (tmp_path / "runs/toy/report.html").read_text("utf-8").split('id="the-published-study"')
    assert "<li>Live.</li>" in found and "From the study." not in found and "<li>From the study.</li>" in published


def test_a_run_never_replaces_other_files(plan, write):
    mine = write("out/figures/mine.png", "mine")
    assert wordplus("run", plan, "--out", mine.parent.parent).returncode == 2 and mine.exists()


def kernels(folder):
    return [int(path.name.split("-")[2]) for path in folder.glob("started-*")]


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_stopping_a_run_leaves_no_kernels(plan, tmp_path, how):
    (tmp_path / "hold").touch()
    # A shell starts background jobs with SIGINT ignored, and children inherit that.
    run = subprocess.Popen(
        [*WORDPLUS, "run", plan], cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    (kernel,) = wait_for(lambda: kernels(tmp_path))
    run.send_signal(how)
    assert run.wait(60) != 0
    wait_for(lambda: is_gone(kernel))
    assert kernels(tmp_path) == [kernel]


def test_an_interrupted_run_reports_what_it_finished(tmp_path, write):
    notebook(
        tmp_path / "toy.ipynb",
        "x = 0",
        "import pathlib, time\nif x == 2:\n    pathlib.Path('begun').touch()\n    time.sleep(600)",
    )
    run = subprocess.Popen(
        [*WORDPLUS, "run", write("toy.yaml", "- {notebook: toy, grid: {x: [1, 2, 3]}}")], cwd=tmp_path, text=True,
        stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )  # fmt: skip
    wait_for((tmp_path / "begun").exists)
    run.send_signal(signal.SIGINT)
    assert "with --resume" in run.communicate(timeout=120)[0] and run.returncode == 130
    manifest = json.loads((tmp_path / "runs/toy/manifest.json").read_bytes())
    assert [job["status"] for job in manifest["jobs"]] == ["done", "not run", "not run"]
    assert "toy x=3: the run was stopped before it finished" in (tmp_path / "runs/toy/report.html").read_text("utf-8")


def listening(pid):
    return [one.laddr for one in psutil.Process(pid).net_connections() if one.status == psutil.CONN_LISTEN]


def test_a_jobs_kernel_is_reached_through_a_private_folder_and_git_reads_no_pipe(tmp_path, write, monkeypatch):
    git = write("bin/git", f"#!/bin/sh\nreadlink /proc/self/fd/0 >> '{tmp_path}/stdin'")
    git.chmod(0o755)
    monkeypatch.setenv("PATH", f"{git.parent}:{os.environ['PATH']}")
    check = "import os, ipykernel\nabout = ipykernel.get_connection_info(unpack=True)\n"
    check += "assert about['transport'] == 'ipc' and not os.stat(os.path.dirname(about['ip'])).st_mode & 0o077"
    notebook(tmp_path / "toy.ipynb", "", check)
    done = wordplus("run", write("toy.yaml", "- toy"), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert set((tmp_path / "stdin").read_text().split()) == {"/dev/null"}


@pytest.mark.slow
def test_dask_gives_the_local_results_although_a_worker_dies(plan, finished, tmp_path):
    def start(*arguments):
        process = stack.enter_context(subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        return process

    dask, where = Path(sys.executable).with_name("dask"), tmp_path / "scheduler.json"
    manual = paths.bundled("docs", "batch.md").read_text("utf-8")
    for_scheduler, for_worker = (line.split() for line in re.findall(r"dask (?:scheduler|worker \S+) (.*) &", manual))
    (tmp_path / "hold").touch()
    with ExitStack() as stack:
        scheduler = start(dask, "scheduler", *for_scheduler, "--port", "0", "--scheduler-file", where)
        address = json.loads(wait_for(lambda: where.exists() and where.read_text()))["address"]
        workers = [start(dask, "worker", address, *for_worker) for _ in range(2)]
        run = start(*WORDPLUS, "run", plan, "--scheduler", address)
        wait_for(lambda: len(kernels(tmp_path)) == 2)
        for pid in [scheduler.pid, *(worker.pid for worker in workers)]:
            assert {address.ip for address in listening(pid)} == {"127.0.0.1"}
        (orphan,) = set(kernels(tmp_path)) & {child.pid for child in psutil.Process(workers[0].pid).children(True)}
        workers[0].kill()
        wait_for(lambda: is_gone(orphan))
        (tmp_path / "hold").unlink()
        assert run.wait(300) == 0
    assert (tmp_path / "runs/toy/tables/scores.csv").read_bytes() == (finished[0] / "tables/scores.csv").read_bytes()


def test_own_corpus_on_text_that_is_not_english(write, tmp_path):
    russian = paths.gensim_data("crime-and-punishment.txt").read_text(encoding="utf-8")
    corpus = write("мой текст.txt", (russian * 20).encode("cp1251", "ignore"))
    pairs = write("pairs.csv", "он;она;8,5\nи;в;2\nне;что;1\nон;его;7\nбыл;было;9\nкошка;мышь;5\n")
    parameters = [
        f"corpus={corpus.name}",
        "encoding=cp1251",
        f"benchmarks=similarity:{pairs}",
        "dim=16",
        "sample=0",
        "words=king,он",
        "seeds=1,2",
    ]
    done = wordplus(
        "run", "own-corpus", "--out", "out", *(part for one in parameters for part in ("-p", one)), cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    scores, report = (
        tables.read_csv(tmp_path / "out/tables/scores.csv"),
        (tmp_path / "out/report.html").read_text("utf-8"),
    )
    assert set(scores["benchmark"]) == {"pairs.csv"} and scores["view"].nunique() == 5
    assert scores["n"].between(3, 6).all()
    assert "too uncertain to say. On pairs.csv" in report and "We cannot say which is best" in report
    (linked,) = re.findall(r'href="([^"]*)">aligned-sum.vec</a>: the study, and not this run', report)
    assert (tmp_path / "out" / linked).is_file() and "under all 2 seeds" in report
    assert "Methods. We trained" in report and "not in the vocabulary: king" in report and "At full scale" not in report
    (exported,) = tmp_path.glob("out/jobs/*/exports/sum.vec")
    assert "\nон " in exported.read_text("utf-8")
