"""The published tables are as a command wrote them, from the experiments as they stand."""

import re

import nbformat
import pytest
from helpers import wordplus

from wordplus.running import plans
from wordplus.storage import files, paths

RESULTS = paths.bundled("data", "results")
MANIFESTS = {path.parent.name: files.read_json(path) for path in RESULTS.glob("*/manifest.json")}
EACH_STAGE = pytest.mark.parametrize("stage", sorted(MANIFESTS))


@pytest.fixture(scope="module")
def planned():
    return [job for plan in ("study-static", "study-context") for job in plans.load(plans.find_plan(plan))]


def test_the_plans_hold_just_the_published_stages(planned):
    assert {job.stage for job in planned} == set(MANIFESTS)


@EACH_STAGE
def test_no_table_was_edited_and_each_says_where_it_came_from(stage):
    manifest = MANIFESTS[stage]
    assert {path.name: files.sha256(path) for path in (RESULTS / stage).glob("*.csv")} == manifest["files"] != {}
    for job in manifest["jobs"]:
        assert len(job["commit"]) == 40 and job["date"] and job["command"].startswith("wordplus run")


@EACH_STAGE
def test_it_was_made_by_one_experiment_as_it_stands_which_shows_every_table(stage, planned):
    """A job's name holds a hash of its parameters, and of all its code but the published section."""
    jobs = [job for job in planned if job.stage == stage]
    assert {job.name for job in jobs} == {job["name"] for job in MANIFESTS[stage]["jobs"]}
    (path,) = {job.path for job in jobs}
    code = "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")
    shown = re.findall(rf'published\(\s*"([\w-]+)",\s*"{stage}"', code)
    assert {f"{name}.csv" for name in shown} == set(MANIFESTS[stage]["files"]) and "like=" in code


@pytest.mark.parametrize(
    ("plan", "stage", "part", "download"),
    [
        ("study-static", "first-component", ["-p", "corpus=classic"], "gutenberg"),
        ("study-context", "systems", ["-p", "language=fi", "-p", "systems=baseline,light"], "cosimlex"),
    ],
    ids=["static", "context"],
)
def test_a_small_part_of_a_stage_comes_out_as_published(needs, tmp_path, plan, stage, part, download):
    needs(download)
    done = wordplus("run", plan, "--only", stage, *part, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    checked = wordplus("check", tmp_path)
    assert checked.returncode == 0 and stage in checked.stdout, checked.stdout
