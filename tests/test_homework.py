"""The homework as a student meets it: one run writes the pairs to rate, and a second reads the ratings."""

import subprocess
import sys

import pandas as pd
import pytest
from helpers import wordplus

import wordplus as wp
from wordplus.storage import files, paths

pytestmark = pytest.mark.slow  # it executes the notebook seven times


def run(folder, name, grids):
    """The manifest's entry for each job, by the value of its last label."""
    entry = {"notebook": "18_homework", "parameters": {"novel": "novel.txt", "seeds": [1]}, "grid": grids}
    files.write_json(folder / f"{name}.yaml", [entry])
    wordplus("run", f"{name}.yaml", "--jobs", 2, cwd=folder)
    jobs = files.read_json(folder / "runs" / name / "manifest.json")["jobs"]
    return {list(job["labels"].values())[-1]: job for job in jobs}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homework")
    passages = [" ".join(passage) for passage in wp.Corpus("sample", max_tokens=20_000)]
    (folder / "novel.txt").write_text("\n".join(passages), "utf-8")
    (folder / "rhyme.txt").write_text("mary had a little lamb whose fleece was white as snow\n" * 200, "utf-8")
    return folder


@pytest.fixture(scope="module")
def before_rating(folder):
    return run(folder, "before", {"novel": ["novel.txt", "rhyme.txt"]})


@pytest.fixture(scope="module")
def template(folder, before_rating):
    (path,) = folder.glob("runs/before/jobs/*/exports/ratings-novel.csv")
    return pd.read_csv(path, keep_default_na=False)


@pytest.fixture(scope="module")
def after_rating(folder, template):
    rated = template.assign(score=[k % 11 for k in range(60)])
    ratings = {
        "all.csv": rated,
        "blanks.csv": template.assign(score=[3, 8, ""] * 20),
        "too-high.csv": template.assign(score=[5] * 59 + [100]),
        "other.csv": rated.assign(word2=rated["word2"].tolist()[::-1]),
    }
    for name, table in ratings.items():
        table.to_csv(folder / name, index=False)
    return run(folder, "after", {"ratings": list(ratings)})


def test_the_template_has_sixty_unrated_pairs_and_uses_no_word_twice(template):
    assert template["score"].tolist() == [""] * 60
    assert len({*template["word1"], *template["word2"]}) == 120


def test_a_text_with_too_few_words_is_refused_and_leaves_no_template(folder, before_rating):
    assert "60 pairs need 120" in before_rating["rhyme.txt"]["error"]
    assert not list(folder.glob("runs/before/jobs/*/exports/ratings-rhyme.csv"))


def test_only_blank_ratings_bring_a_warning(after_rating):
    assert after_rating["all.csv"]["status"] == after_rating["blanks.csv"]["status"] == "done"
    assert "rated only" not in str(after_rating["all.csv"]["notes"])
    assert "rated only 40 of the 60 pairs" in str(after_rating["blanks.csv"]["notes"])


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("too-high.csv", "is rated 100, but the scale is 0 to 10"),
        ("other.csv", "chosen for another text"),
    ],
)
def test_ratings_that_cannot_be_right_are_refused(after_rating, name, reason):
    assert reason in after_rating[name]["error"]


def test_running_again_does_not_overwrite_the_ratings(folder):
    mine = folder / "exports" / "ratings-novel.csv"
    mine.parent.mkdir()
    mine.write_text("mine", "utf-8")
    homework = paths.bundled("notebooks", "18_homework.ipynb")
    given = ["-p", "novel", "novel.txt", "-p", "seeds", "1"]
    subprocess.run([sys.executable, "-m", "papermill", homework, "out.ipynb", *given], cwd=folder, check=True)
    assert "exports/ratings-novel.csv" in (folder / "out.ipynb").read_text("utf-8")
    assert mine.read_text("utf-8") == "mine"


def test_a_mistyped_path_is_one_line_in_a_notebook():
    with pytest.raises(wp.InputError) as refusal:
        wp.read_benchmark("nowhere.csv", kind="similarity")
    assert refusal.value._render_traceback_() == ["InputError: nowhere.csv: no such file or folder."]
