"""The homework's template of word pairs, and the ratings that come back in it."""

import pytest
from helpers import definitions

import wordplus as wp

homework = definitions("18", models=[wp.load_model("wikipedia-mini")])


@pytest.fixture
def filled_in(mini, tmp_path):
    def fill(ratings):
        path = tmp_path / "exports" / "ratings.csv"
        homework.write_template(mini, path)
        header, *rows = path.read_text("utf-8").splitlines()
        rated = [f"{row}{rating}" for row, rating in zip(rows, ratings, strict=True)]
        path.write_text("\n".join([header, *rated]), "utf-8")
        return path

    return fill


def test_the_filled_in_template_is_a_benchmark_that_the_model_covers_and_is_never_overwritten(mini, filled_in, capsys):
    path = filled_in([k % 11 for k in range(60)])
    homework.write_template(mini, path)
    rated = homework.read_ratings(path)
    assert wp.evaluate(mini.view("sum"), rated).n == 60 and len({*rated.items["a"], *rated.items["b"]}) == 120
    assert "Warning" not in capsys.readouterr().out


def test_blank_ratings_are_counted(filled_in, capsys):
    homework.read_ratings(filled_in([3, 8, ""] * 20))
    assert "rated only 40 of the 60 pairs" in capsys.readouterr().out


@pytest.mark.parametrize("rating", [100, -1])
def test_a_rating_off_the_scale_is_refused(filled_in, rating):
    with pytest.raises(wp.InputError, match=f"is rated {rating}, but the scale is 0 to 10"):
        homework.read_ratings(filled_in([5] * 59 + [rating]))


def test_a_text_with_too_few_words_is_refused_and_leaves_no_template(mini, tmp_path):
    with pytest.raises(wp.InputError, match="60 pairs need 120"):
        homework.write_template(mini.head(100), tmp_path / "ratings.csv")
    assert not (tmp_path / "ratings.csv").exists()


def test_the_ratings_of_another_novel_are_refused(filled_in, monkeypatch):
    path = filled_in([5] * 60)
    monkeypatch.setattr(homework, "models", [wp.load_model("wikipedia-narrow").head(300)])
    with pytest.raises(wp.InputError, match="chosen for another text"):
        homework.read_ratings(path)


def test_a_mistyped_path_is_one_line_in_a_notebook():
    with pytest.raises(wp.InputError) as refusal:
        homework.read_ratings("nowhere.csv")
    assert refusal.value._render_traceback_() == ["InputError: nowhere.csv: no such file or folder."]
