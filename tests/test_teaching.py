"""What a student gets."""

import re
import subprocess
from contextlib import suppress

import nbformat
import psutil
import pytest
from helpers import WORDPLUS, notebook, wait_for, wordplus

from wordplus.storage import paths

HOMEWORK = """
import os, pathlib, time

exports = pathlib.Path(os.environ["WORDPLUS_JOB"], "exports")
exports.mkdir(exist_ok=True)
if not (exports / "ratings.csv").exists():
    (exports / "ratings.csv").write_text("blank")
(exports / "summary.txt").write_text("the notebook's")
pathlib.Path("written").touch()
while pathlib.Path("hold").exists():
    time.sleep(0.05)
"""


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    assert wordplus("init", "--student", folder).returncode == 0
    return folder


def test_a_students_copy_has_an_answer_cell_for_each_solution(student):
    for path in paths.bundled("notebooks").glob("*.ipynb"):
        original = nbformat.read(path, 4).cells
        copy = nbformat.read(student / path.name, 4).cells
        before, after = ("\n".join(cell.source for cell in cells) for cells in (original, copy))
        assert after.count("# Your code") == before.count("<summary>Solution") and "Solution" not in after
        assert re.findall(r"\*\*\d\.\*\*.*|Next: .*", before) == re.findall(r"\*\*\d\.\*\*.*|Next: .*", after)
        if "# Your code" in after:
            assert not any(cell.get("outputs") for cell in copy)


def test_the_students_overview_keeps_its_figures(student):
    original = paths.bundled("notebooks", "00_overview.ipynb").read_text("utf-8")
    assert (student / "00_overview.ipynb").read_text("utf-8").count("image/png") >= original.count('"image/png": "') > 0


def test_no_link_or_pointer_in_a_copy_leads_to_a_missing_file(tmp_path):
    assert wordplus("init", tmp_path).returncode == 0
    texts = {"glossary.md": (tmp_path / "glossary.md").read_text("utf-8")}
    for path in tmp_path.rglob("*.ipynb"):
        texts[path.relative_to(tmp_path)] = "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
    named = []
    for name, text in texts.items():
        links = re.findall(r"\]\((?!https?:)([^)#\s]+\.\w+)[)#]", text)
        pointers = re.findall(r"(?<![\w/])(?:docs|data|lib)/[\w/.-]*\w", text)
        named += [(name, target) for target in links]
        if (tmp_path / name).parent == tmp_path:  # an experiment may name a file of the project
            named += [(name, target) for target in pointers]
    assert named
    assert [(name, target) for name, target in named if not ((tmp_path / name).parent / target).exists()] == []


@pytest.fixture
def held_run(tmp_path, write):
    """A run that has written its exports, and waits for the file `hold` to go."""
    notebook(tmp_path / "homework.ipynb", "", HOMEWORK)
    write("hold", "")
    with subprocess.Popen([*WORDPLUS, "run", write("homework.yaml", "- homework")], cwd=tmp_path) as run:
        wait_for((tmp_path / "written").exists)
        yield run
        run.kill()


@pytest.mark.parametrize("when", ["while it runs", "after it ends", "after a kill"])
def test_ratings_stay_in_place_and_in_the_report_when_the_job_runs_again(held_run, tmp_path, when):
    (ratings,) = tmp_path.glob("runs/homework/jobs/*/exports/ratings.csv")
    mine = [ratings]
    if when == "while it runs":
        ratings.write_text("mine")
    if when == "after a kill":
        (worker,) = psutil.Process(held_run.pid).children()
        held_run.kill()
        with suppress(psutil.NoSuchProcess):
            wait_for(lambda: worker.status() == psutil.STATUS_ZOMBIE)
    (tmp_path / "hold").unlink()
    held_run.wait(180)
    if when != "while it runs":
        mine += [ratings.with_name("summary.txt"), ratings.parent.with_name("notebook.ipynb")]
        for path in mine:
            path.write_text("mine")

    assert wordplus("run", "homework.yaml", cwd=tmp_path).returncode == 0
    assert {path.read_text() for path in mine} == {"mine"}
    out = tmp_path / "runs/homework"
    assert f'href="{ratings.relative_to(out).as_posix()}"' in (out / "report.html").read_text("utf-8")
