"""A job is done only if running it again would give the same answer, and a run touches only its own files."""

import json
import os
import shutil
import subprocess
import sys
from importlib import metadata

import pandas as pd
import pytest
from helpers import notebook

import wordplus as wp
from wordplus.running import execution, freshness, plans, publishing, runs
from wordplus.storage import files, ownership, paths, source_code, tables

TOY = """
import pathlib
import pandas as pd
import mine
from wordplus.showing import outputs
from wordplus.storage import provenance

size = len(pathlib.Path(by_default).read_text()) + len(list(pathlib.Path("texts").glob("*.txt")))
outputs.published("claims", "toy")
outputs.record("scores", pd.DataFrame({"word": ["007"], "score": size * mine.FACTOR, "tokens": 123456789}))
outputs.record("scores", pd.DataFrame({"word": ["1e5"], "score": 0.5}))
outputs.finding("A finding")
pathlib.Path(export).write_text("vectors")
provenance.lacks_path(provenance.paths.raw("glove"))
provenance.lacks_module("not_yet_installed")
"""
FILES = {
    "corpus.txt": "abc",
    "opaque.h5": "x",
    "texts/a.txt": "a",
    "mine.py": "FACTOR = 1",
    "toy.yaml": "- {notebook: toy, name: a, parameters: {export: e.vec, opaque: opaque.h5, preset: paper}}",
    "copy/data/results/toy/claims.csv": "a\n1\n",
}


def command(folder, *arguments):
    """With a copy of the library, which a test may edit."""
    environment = os.environ | {"PYTHONPATH": str(folder / "copy" / "lib"), "WORDPLUS_HOME": str(folder / "home")}
    done = subprocess.run(
        [sys.executable, "-m", "wordplus", *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    return done.returncode, done.stdout + done.stderr


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fresh") / "work"
    shutil.copytree(source_code.PACKAGE, folder / "copy/lib/wordplus", ignore=shutil.ignore_patterns("*.nb?"))
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    notebook(folder / "toy.ipynb", 'by_default = "corpus.txt"\nexport = ""\nopaque = ""\npreset = ""', TOY)
    status, output = command(folder, "run", "toy.yaml")
    assert status == 0, output
    shutil.copytree(folder, folder.with_name("saved"))
    return folder


@pytest.fixture
def work(first_run, monkeypatch):
    """The folder as the first run left it, and this process looking at the same cache and bundled data."""
    shutil.rmtree(first_run)
    shutil.copytree(first_run.with_name("saved"), first_run)
    monkeypatch.chdir(first_run)
    monkeypatch.setenv("WORDPLUS_HOME", str(first_run / "home"))
    monkeypatch.setattr(paths, "bundled", (first_run / "copy").joinpath)
    monkeypatch.setattr(source_code, "PACKAGE", first_run / "copy/lib/wordplus")
    return first_run


def job_of(work):
    return next(path for path in work.glob("runs/toy/jobs/a-*") if path.is_dir())


def why_stale(work, working_folder=None):
    return execution.current_outcome(job_of(work), freshness.Present(working_folder or work)).get("reason")


def put(path, text="something else"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        ("corpus.txt", "corpus.txt has changed"),
        ("opaque.h5", "opaque.h5 has changed"),
        ("mine.py", "mine.py has changed"),
        ("texts/b.txt", "texts holds other files"),
        ("e.vec", "e.vec is gone or changed"),
        ("copy/data/results/toy/claims.csv", "claims.csv has changed"),
        ("copy/lib/wordplus/scoring/metrics.py", "source has changed"),
        ("home/raw/glove/vectors.gz", "glove has arrived"),
    ],
)
def test_what_a_job_depended_on_makes_it_stale(work, changed, reason):
    put(work / changed)
    assert reason in why_stale(work)


def test_nothing_else_makes_it_stale(work):
    for name in ["paper/draft.tex", "notes.txt", "texts/.DS_Store", "copy/data/unread.csv", "home/raw/men/pairs"]:
        put(work / name)
    put(work / "corpus.txt", FILES["corpus.txt"])
    looked_at = job_of(work) / "notebook.ipynb"
    put(looked_at, json.dumps(json.loads(looked_at.read_bytes())))
    assert why_stale(work) is None


def test_a_lost_export_or_another_working_folder_means_a_rerun(work, tmp_path):
    assert "it ran in the folder" in why_stale(work, tmp_path)
    (work / "e.vec").unlink()
    assert "e.vec is gone" in why_stale(work)


def test_a_module_that_has_arrived_means_a_rerun(work, monkeypatch):
    put(work / "site/not_yet_installed.py", "")
    monkeypatch.syspath_prepend(work / "site")
    assert why_stale(work) == "not_yet_installed has been installed"


def test_versions_belong_to_the_job(work, monkeypatch):
    real = metadata.version
    monkeypatch.setattr(metadata, "version", lambda name: "99" if name == "pandas" else real(name))
    jobs = plans.load(work / "toy.yaml")
    runs.run("toy", jobs, [], work / "runs/toy")
    (job,) = runs.read_manifest(work / "runs/toy")["jobs"]
    assert (job["status"], job["versions"]["pandas"]) == ("stale", pd.__version__)
    assert not (work / "runs/toy/tables/scores.csv").exists()
    assert "its earlier result is left out" in (work / "runs/toy/report.html").read_text("utf-8")


def test_a_rerun_gives_the_new_answer_and_keeps_the_users_files(work):
    out, job = work / "runs/toy", job_of(work)
    assert (out / "tables/scores.csv").read_text() == "stage,word,score,tokens\na,007,4,123456789\na,1e5,0.5,\n"
    mine = [out / "tables/mine.xlsx", out / "figures/mine.png", job / "notes.txt", job / "tables/mine.csv"]
    for path in [*mine, out / "tables/scores.csv"]:
        put(path, "my work")
    put(work / "mine.py", "FACTOR = 100")
    status, output = command(work, "run", "toy.yaml")
    assert status == 0 and "mine.py has changed" in output and "1 to run" in output
    assert tables.read_csv(out / "tables/scores.csv").to_dict("list")["word"] == ["007", "1e5"]
    assert tables.read_csv(out / "tables/scores.csv")["score"][0] == 400
    assert {path.read_text() for path in [*mine, out / "kept/tables/scores.csv"]} == {"my work"}
    assert not (out / "tables/mine.csv").exists()


@pytest.mark.parametrize(
    "name", ["provenance.jsonl", "outcome.json", "dependencies.json", "tables/scores.csv", "notebook.ipynb"]
)
def test_a_job_with_a_file_cut_short_is_not_done(work, name):
    job = job_of(work)
    (job / name).write_bytes((job / name).read_bytes()[:-9])
    assert execution.current_outcome(job, freshness.Present(work))["status"] != "done"
    freshness.clear(job)
    assert not list(job.glob("tables/*"))


def test_a_damaged_run_folder_recovers(work):
    out = work / "runs/toy"
    whole = (out / "tables/scores.csv").read_bytes()
    for path in (out / "manifest.json", job_of(work) / "provenance.jsonl"):
        path.write_bytes(path.read_bytes()[:-9])
    put(out / "tables/.partial-1234-scores.csv")
    status, output = command(work, "run", "toy.yaml")
    assert status == 0 and "1 to run" in output
    assert [path.read_bytes() for path in (out / "tables").iterdir()] == [whole]


def test_publishing_records_the_origin_and_refuses_a_stale_job(work):
    out, results = work / "runs/toy", work / "results"
    assert publishing.publish(out, results) == ["a"]
    manifest = files.read_json(results / "a/manifest.json")
    assert (manifest["command"], manifest["versions"]["pandas"]) == ("wordplus run toy.yaml", pd.__version__)
    assert manifest["date"] == manifest["jobs"][0]["date"] and str(work) not in json.dumps(manifest)
    put(work / "copy/lib/wordplus/scoring/metrics.py")
    with pytest.raises(wp.InputError, match="a is stale: wordplus's source has changed"):
        publishing.publish(out, results)
    publishing.publish(out, results, allow_stale=True)
    assert files.read_json(results / "a/manifest.json")["stale"] == ["a"]


def test_publishing_spares_runs_and_other_files(work):
    run = (work / "runs/toy").rename(work / "runs/a")
    with pytest.raises(wp.InputError, match="belongs to a run"):
        publishing.publish(run, work / "runs")
    put(work / "thesis/a/chapter.tex")
    with pytest.raises(wp.InputError, match="not a wordplus"):
        publishing.publish(run, work / "thesis")
    publishing.publish(run, work / "results")
    put(work / "results/a/notes.csv", "mine")
    publishing.publish(run, work / "results")
    assert (work / "results/a/notes.csv").read_text() == "mine" and any(run.glob("jobs/*/tables/scores.csv"))


def test_refresh_keeps_a_notebook_that_was_saved_meanwhile(work):
    path, jobs = work / "toy.ipynb", plans.load(work / "toy.yaml")
    sources = {path: path.read_bytes()}
    put(path, "edited")
    assert publishing.refresh(work / "runs/toy", jobs, sources) == [path] and path.read_text() == "edited"
    path.write_bytes(sources[path])
    assert publishing.refresh(work / "runs/toy", jobs, sources) == [] and "A finding\\n" in path.read_text()


def test_a_list_of_own_files_cannot_reach_outside_its_folder(write):
    outside = write("thesis.tex", "mine")
    ownership.release(write("run/manifest.json", "").parent, {"../thesis.tex": None, str(outside): None})
    assert outside.read_text() == "mine"


@pytest.mark.parametrize(
    ("module", "edited", "changes"),
    [
        ("static/fast_trainer.py", "static/kernel.py", True),
        ("static/fast_trainer.py", "static/simd.py", True),
        ("static/fast_trainer.py", "static/space.py", False),
        ("text/corpus.py", "text/tokens.py", True),
        ("contextual/transformer.py", "contextual/word_pieces.py", True),
    ],
)
def test_a_cache_key_follows_the_source_that_fills_it(work, module, edited, changes):
    before = source_code.of_module(source_code.PACKAGE / module)
    with (source_code.PACKAGE / edited).open("a") as stream:
        stream.write("CHANGED = True\n")
    assert (source_code.of_module(source_code.PACKAGE / module) != before) == changes


def test_a_cached_model_is_trained_again_by_another_trainer(two_topics, empty_home, monkeypatch):
    for source in ("one", "one", "other"):
        monkeypatch.setattr("wordplus.static.fast_trainer.SOURCE", source)
        wp.train_cached(wp.Corpus.from_texts(two_topics), dim=8, epochs=1)
    assert len(list(empty_home.glob("cache/models/*/model.json"))) == 2
