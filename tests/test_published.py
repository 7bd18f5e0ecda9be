"""The published tables are as a command wrote them, and today's code writes the small ones again."""

import numpy as np
import pytest
from helpers import wordplus

from wordplus.storage import files, paths, tables

RESULTS = paths.bundled("data", "results")


def test_no_published_table_was_edited_and_each_says_where_it_came_from():
    manifests = {path.parent: files.read_json(path) for path in RESULTS.glob("*/manifest.json")}
    recent = {folder: manifest for folder, manifest in manifests.items() if manifest["format"] > 1}
    assert {"small-static", "small-context"} <= {folder.name for folder in recent}
    for folder, manifest in recent.items():
        assert {path.name: files.sha256(path) for path in folder.glob("*.csv")} == manifest["files"], folder.name
        assert not manifest["stale"] and "numpy" in manifest["versions"]
        for job in manifest["jobs"]:
            assert len(job["commit"]) == 40 and job["date"] and job["command"].startswith("wordplus run"), folder.name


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
