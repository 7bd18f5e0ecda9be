"""The two promises. Each folder in tests/released holds what the commit of that name wrote. Never write them anew."""

import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import wordplus

import wordplus as wp
from wordplus.contextual.systems import projection, recipes
from wordplus.running import checking, manifests, publishing
from wordplus.storage import ownership, tables

FIRST = Path(__file__).parent / "released" / "9e0bf1f"
SECOND = Path(__file__).parent / "released" / "8e5287c"  # version 0.1.0
THIRD = Path(__file__).parent / "released" / "e13a5f5"  # version 0.2.0
PREDICTED = json.loads((SECOND / "predictions.json").read_bytes())
SCORES = {"stage": ["toy"] * 4, "x": [1, 1, 2, 2], "view": ["target", "sum"] * 2, "score": [0.1, 0.2, 0.2, 0.4]}


def test_a_model_of_format_1_and_its_vectors_open_whole(tmp_path):
    model, exported = wp.load_model(FIRST / "model"), wp.load_vectors(FIRST / "sum.vec")
    assert (model.words[0], model.counts[0], model.recipe["tokens"], len(model.words)) == ("the", 200, 600, 7)
    assert exported.words == model.words
    np.testing.assert_array_equal(exported.vectors, model.view("sum").vectors)
    model.save(shutil.copytree(FIRST / "model", tmp_path / "model"))  # it is known as ours


@pytest.mark.parametrize("release", [FIRST, SECOND, THIRD], ids=["format 1", "format 2", "format 3"])
def test_an_old_run_folder_opens_and_is_checked_but_is_not_published(release, tmp_path):
    gathered = manifests.gather(release / "run", manifests.read(release / "run")["jobs"])
    assert tables.typed(gathered["scores.csv"]).drop(columns="n").to_dict("list") == SCORES
    assert checking.differences(release / "run", SECOND / "results")["largest gap"].tolist() == [0]
    with pytest.raises(wp.InputError, match="run by another version"):
        publishing.publish(release / "run", tmp_path)


def test_a_run_folder_of_format_1_is_run_on_and_loses_nothing(tmp_path):
    out = shutil.copytree(FIRST / "run", tmp_path / "run")
    (out / "tables/mine.csv").write_text("mine")
    before = ownership.on_disk(out, "*/**/*")
    assert wordplus("run", FIRST / "toy.yaml", "--out", out, "--jobs", 2).returncode == 0
    assert before.items() < ownership.on_disk(out).items()


def test_a_subword_model_gives_the_same_vectors_for_listed_and_unseen_words(tmp_path):
    stored = json.loads((SECOND / "model-vectors.json").read_bytes())
    model = wp.load_model(SECOND / "model")
    assert [word in model.words for word in stored["words"]] == [True, True, False, False]
    assert (len(model.words), model.recipe["tokens"]) == (72, 490)
    for view, rows in stored["views"].items():
        np.testing.assert_allclose(model.view(view).lookup(stored["words"]), rows, atol=1e-5, err_msg=view)
    model.save(shutil.copytree(SECOND / "model", tmp_path / "model"))  # it is known as ours


def test_a_run_folder_of_format_2_is_run_on_and_published_over_its_stage_and_loses_nothing(tmp_path):
    out = shutil.copytree(SECOND / "run", tmp_path / "run")
    (out / "tables/mine.csv").write_text("mine")
    (out / "jobs/toy-b33d35ee05/exports/toy.vec").write_text("1 2\nmine 3 4\n")
    before = ownership.on_disk(out, "jobs/**/*") | ownership.on_disk(out, "tables/*")
    done = wordplus("run", SECOND / "toy.yaml", "--out", out, "--jobs", 2, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert before.items() < ownership.on_disk(out).items() and len(list(out.glob("figures/*.png"))) == 2

    results = shutil.copytree(SECOND / "results", tmp_path / "results")
    assert publishing.publish(out, results) == ["toy"]
    assert (results / "toy/scores.csv").read_bytes() == (SECOND / "results/toy/scores.csv").read_bytes()


def test_a_run_folder_of_format_3_is_resumed_without_its_old_results_and_loses_nothing(tmp_path):
    out = shutil.copytree(THIRD / "run", tmp_path / "run")
    mine = out / "jobs/toy-b33d35ee05/exports/toy.vec"
    mine.write_text("1 2\nmine 3 4\n")
    done = wordplus("run", THIRD / "toy.yaml", "--out", out, "--jobs", 2, "--resume", cwd=tmp_path)
    assert done.returncode == 0 and "2 to run, 0 kept" in done.stdout, done.stderr
    assert "mine" in mine.read_text()
    assert (out / "tables/scores.csv").read_bytes() == (THIRD / "run/tables/scores.csv").read_bytes()


def test_a_glove_model_and_its_binary_export_open_whole():
    model, exported = wp.load_model(THIRD / "glove-model"), wp.load_vectors(THIRD / "glove-sum.bin")
    assert (model.recipe["trainer"], model.counts.sum(), exported.words) == ("glove", 1600, model.words)
    np.testing.assert_array_equal(exported.vectors, model.view("sum").vectors)
    assert set(exported.neighbours("cat", 3).index) == {"dog", "fox", "hen"}


def test_a_folder_of_recipes_predicts_the_same():
    system = recipes.Recipe("english", "en", "float32", SECOND / "best")
    found = system.predict(wp.read_pairs(pd.DataFrame(PREDICTED["pairs"])))
    pd.testing.assert_frame_equal(found, pd.DataFrame(PREDICTED["best"]), atol=5e-3)


def test_a_file_of_recipes_predicts_the_same():
    system = recipes.Recipe("small", "en", "float32", SECOND / "pair.json")
    found = system.predict(wp.read_pairs(pd.DataFrame(PREDICTED["pairs"])))
    pd.testing.assert_frame_equal(found, pd.DataFrame(PREDICTED["pair"]), atol=5e-3)


def test_usage_projections_predict_the_same():
    system = projection.Projected("en", "float32", SECOND / "usage")
    found = system.predict(wp.read_usages(pd.DataFrame(PREDICTED["usages"])))
    np.testing.assert_allclose(found, PREDICTED["usage"], atol=1e-3)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["readme.py", "api.py"])
def test_the_last_releases_examples_run_and_print(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    program = THIRD / "examples" / name
    runpy.run_path(str(program))
    assert len(capsys.readouterr().out.splitlines()) >= program.read_text("utf-8").count("print(") > 0
