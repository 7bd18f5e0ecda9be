"""What a student gets."""

import re

import nbformat
from helpers import wordplus

import wordplus as wp
from wordplus.experiments import homework
from wordplus.storage import paths


def test_a_students_copy_has_an_answer_cell_for_each_solution_and_keeps_all_else(tmp_path):
    assert wordplus("init", "--student", tmp_path / "class").returncode == 0
    for path in paths.bundled("notebooks").glob("*.ipynb"):
        original, copy = (nbformat.read(one, 4).cells for one in (path, tmp_path / "class" / path.name))
        before, after = ("\n".join(cell.source for cell in cells) for cells in (original, copy))
        assert after.count("# Your code") == before.count("<summary>") and "Solution" not in after
        assert re.findall(r"\*\*\d\.\*\*.*|Next: .*", before) == re.findall(r"\*\*\d\.\*\*.*|Next: .*", after)
        assert not any(cell.get("outputs") for cell in copy)
    assert (tmp_path / "class" / "glossary.md").is_file()


def test_the_filled_in_template_is_a_benchmark_that_the_model_covers_and_is_never_overwritten(mini, tmp_path):
    path = homework.write_template(mini, tmp_path / "exports" / "ratings.csv")
    header, *rows = path.read_text("utf-8").splitlines()
    path.write_text("\n".join([header, *(f"{row}{k % 11}" for k, row in enumerate(rows))]), "utf-8")
    rated = wp.read_benchmark(homework.write_template(mini, path), "similarity")
    assert wp.evaluate(mini.view("sum"), rated).n == 60 and len({*rated.items["a"], *rated.items["b"]}) == 120
