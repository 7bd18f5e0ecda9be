"""`Model.save` replaces a model of ours, and nothing else."""

import json

import numpy as np
import pytest

import wordplus as wp

PLAIN = wp.Model(["a", "b"], [[1], [2]], [[3], [4]], counts=[2, 1])
WITH_NGRAMS = wp.Model(["a", "b"], [[5], [6]], [[7], [8]], ngrams=[[9]])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "theirs",
    [
        {"model.json": '{"format": "layers-model", "modelTopology": {}}'},
        {"model.json": '{"format": 1, "weights": [1, 2]}'},
        {"model.json": '{"format": 1, "tokenizer": "bpe", "recipe": {}}'},
        {"model.json": '{"format": 1, "tokenizer": {}, "recipe": {}, "layers": 3}'},
        {"model.json": '{"format": 3, "tokenizer": {}, "recipe": {}}'},
        {"model.json": "[1, 2]"},
        {"model.json": "not JSON"},
        {"model.json": b"\xff\xfe"},
        {"model.json/notes.txt": "mine"},
        {"words.json": '["mine"]'},
        {"target.npy": "labels", "counts.npy": "mine"},
    ],
)
def test_another_programs_files_are_left_intact(tmp_path, write, theirs):
    for name, content in theirs.items():
        write(f"folder/{name}", content)
    before = contents(tmp_path)
    with pytest.raises(wp.InputError, match="something other than a model"):
        PLAIN.save(tmp_path / "folder")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["notes.txt", "ngrams.npy", "counts.npy/notes.txt"])
def test_a_file_added_beside_our_model_is_left_intact(tmp_path, write, name):
    wp.Model(["a"], [[1]], [[2]]).save(tmp_path)
    added = write(name, "mine")
    with pytest.raises(wp.InputError, match="something other than a model"):
        PLAIN.save(tmp_path)
    assert added.read_text() == "mine"


def test_our_models_replace_each_other_and_only_ngrams_need_format_2(tmp_path):
    for model, version in [(PLAIN, 1), (WITH_NGRAMS, 2), (PLAIN, 1)]:
        model.save(tmp_path)
        assert json.loads((tmp_path / "model.json").read_text())["format"] == version
        assert (tmp_path / "ngrams.npy").exists() == (version == 2)
        np.testing.assert_array_equal(wp.load_model(tmp_path).target, model.target)


def test_a_model_of_format_2_opens(tmp_path):
    """Written out by hand, so that it fails if the format changes without a migration."""
    description = {"format": 2, "tokenizer": {"split": "words", "lowercase": True}, "recipe": {}}
    (tmp_path / "model.json").write_text(json.dumps(description))
    (tmp_path / "words.json").write_text('["a", "b"]')
    for name, rows in {"target": [[1], [2]], "context": [[3], [5]], "ngrams": [[10]]}.items():
        np.save(tmp_path / f"{name}.npy", np.array(rows, np.float16))
    assert wp.load_model(tmp_path).view("sum").lookup(["b", "unseen"]).tolist() == [[7], [14]]
    np.save(tmp_path / "ngrams.npy", np.ones((4, 2)))
    with pytest.raises(wp.InputError, match="N-grams need rows of 1"):
        wp.load_model(tmp_path)
    (tmp_path / "ngrams.npy").unlink()
    with pytest.raises(wp.InputError, match="ngrams.npy"):
        wp.load_model(tmp_path)
