"""The two promises. tests/released holds what commit 9e0bf1f wrote, and the names that it offered."""

import io
import json
import pkgutil
import shutil
import subprocess
import tarfile
from pathlib import Path

import nbformat
import numpy as np
import pytest
from helpers import wordplus

import wordplus as wp
from wordplus.notebook import published
from wordplus.running import parameters, plans, publishing, runs
from wordplus.storage import files, paths, tables

RELEASE = "9e0bf1f"
STORED = Path(__file__).parent / "released"
INTERFACE = json.loads((STORED / "interface.json").read_bytes())


def test_every_name_that_its_notebooks_used_is_still_there():
    for name in INTERFACE["names"]:
        assert pkgutil.resolve_name(name) is not None


def test_its_parameters_stages_and_columns_are_still_there():
    for name, old in INTERFACE["parameters"].items():
        assert set(old.split()) <= set(parameters.declared(nbformat.read(paths.bundled("notebooks", name), 4))), name
    for name, old in INTERFACE["stages"].items():
        jobs = plans.load(plans.find_plan(name), {"corpus": "sample"} if name == "own-corpus" else {})
        assert set(old.split()) <= {job.stage for job in jobs}, name
    for name, old in INTERFACE["columns"].items():
        assert set(old.split(",")) <= set(tables.read_csv(paths.bundled("data", "results", name))), name


def test_its_model_and_vectors_open_whole(tmp_path):
    model, exported = wp.load_model(STORED / "model"), wp.load_vectors(STORED / "sum.vec")
    assert (model.words[0], model.counts[0], model.recipe["tokens"], len(model.words)) == ("the", 200, 600, 7)
    assert exported.words == model.words
    np.testing.assert_array_equal(exported.vectors, model.view("sum").vectors)
    model.save(shutil.copytree(STORED / "model", tmp_path / "model"))  # it is known as ours


def test_its_run_folder_opens_publishes_and_runs_on(tmp_path):
    out = shutil.copytree(STORED / "run", tmp_path / "run")
    old_jobs = {path: path.read_bytes() for path in out.glob("jobs/*/**/*.*")}
    expected = {"stage": ["toy"] * 4, "x": [1, 1, 2, 2], "view": ["target", "sum"] * 2, "score": [0.1, 0.2, 0.2, 0.4]}
    assert runs.gather(out, runs.read_manifest(out)["jobs"])["scores"].drop(columns="n").to_dict("list") == expected
    with pytest.raises(wp.InputError, match="no record of what it depended on"):
        publishing.publish(out, tmp_path / "results")
    assert publishing.publish(out, tmp_path / "results", allow_stale=True) == ["toy"]
    assert not publishing.differences(out, tmp_path / "results")["outside"].any()

    (out / "tables/mine.csv").write_text("mine")
    assert wordplus("run", STORED / "toy.yaml", "--out", out, "--jobs", 2).returncode == 0
    assert (out / "tables/scores.csv").read_bytes() == (STORED / "run/tables/scores.csv").read_bytes()
    assert (out / "tables/mine.csv").exists() and not (out / "kept").exists()
    assert {path: path.read_bytes() for path in old_jobs} == old_jobs


def test_the_speed_table_has_the_two_rows_that_its_notebook_06_unpacks():
    assert published("recommended", "speed")["preset"].tolist() == ["gensim's defaults", "recommended"]


@pytest.mark.slow
def test_its_notebooks_run_on_this_library(tmp_path):
    archive = subprocess.check_output(["git", "archive", RELEASE, "notebooks"], cwd=paths.bundled())
    with tarfile.open(fileobj=io.BytesIO(archive)) as notebooks:
        for member in notebooks:
            if member.name.endswith(".ipynb"):
                (tmp_path / Path(member.name).name).write_bytes(notebooks.extractfile(member).read())
    batch = {"rebuild": "true", "fit_to_gold": "true", "language": "fi", "pairs": "cosimlex"}
    files.write_json(
        tmp_path / "all.yaml",
        [
            *INTERFACE["parameters"],
            {"notebook": "08_multilingual_ensembles", "name": "batch-08", "parameters": batch},
            {"notebook": "05_benchmarks", "name": "batch-05", "parameters": {"downstream": "true"}},
        ],
    )
    done = wordplus("run", "all.yaml", "--jobs", 2, cwd=tmp_path)
    assert done.returncode == 0 and "[14/14]" in done.stdout, done.stderr
