"""The published tables are as a command wrote them, and today's code writes the small ones again."""

import re

import nbformat
import numpy as np
import pytest
from helpers import wordplus

from wordplus.running import plans
from wordplus.storage import files, paths, tables

RESULTS = paths.bundled("data", "results")


def test_no_published_table_was_edited_and_each_says_where_it_came_from():
    manifests = {path.parent: files.read_json(path) for path in RESULTS.glob("*/manifest.json")}
    recent = {folder: manifest for folder, manifest in manifests.items() if manifest["format"] > 1}
    assert {"small-static", "small-context"} <= {folder.name for folder in recent}
    for folder, manifest in recent.items():
        on_disk = {path.name: files.sha256(path) for path in folder.glob("*.csv")}
        assert on_disk and on_disk.items() <= manifest["files"].items(), folder.name  # unread tables may be dropped
        assert not manifest.get("stale") and "numpy" in manifest["versions"]
        for job in manifest["jobs"]:
            assert len(job["commit"]) == 40 and job["date"] and job["command"].startswith("wordplus run"), folder.name


def test_every_published_stage_is_in_a_plan_and_is_shown_in_a_notebook():
    stages = {path.parent.name for path in RESULTS.glob("*/manifest.json")}
    planned = paths.bundled("notebooks", "plans").glob("[sd]*.yaml")
    assert stages == {job.stage for plan in planned for job in plans.load(plan)} - {"develop-light"}
    cells = [cell for path in paths.bundled("notebooks").glob("*.ipynb") for cell in nbformat.read(path, 4).cells]
    calls = re.findall(r"published\(.*?\)", "\n".join(cell.source for cell in cells if cell.cell_type == "code"))
    assert stages - set(re.findall(r'"([\w-]+)"', "".join(calls))) == {"small-static", "small-context"}  # checked below


@pytest.mark.parametrize(
    ("study", "downloads", "tolerance"),
    [("static", ["gutenberg", "men"], 0.01), ("context", ["cosimlex"], 0.002)],
    ids=["static", "context"],
)
def test_a_small_stage_comes_out_as_published(needs, tmp_path, study, downloads, tolerance):
    needs(*downloads)
    stage = f"small-{study}"
    done = wordplus("run", f"study-{study}", "--only", stage, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    checked = wordplus("check", tmp_path)
    assert checked.returncode == 0 and stage in checked.stdout, checked.stdout
    for name in ["scores" if study == "static" else "systems", "contrasts"]:
        ours, theirs = (tables.read_csv(folder / f"{name}.csv") for folder in (tmp_path / "tables", RESULTS / stage))
        numbers = theirs.filter(["score", "difference", "low", "high", "n", "groups"])
        np.testing.assert_allclose(ours[numbers.columns], numbers, atol=tolerance)
