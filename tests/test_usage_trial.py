"""Notebook 14's trial of `usage`: development rows choose, and test rows only score."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import tiny_models
from helpers import definitions
from scipy import stats

import wordplus as wp
from wordplus.contextual.systems import named_models
from wordplus.contextual.systems.projection import Projection
from wordplus.experiments.in_context import read_part


def labelled(labels):
    words = [f"w{i}" for i in range(len(labels))]
    marked = [f"<strong>{word}</strong>" for word in words]
    return pd.DataFrame({"word": words, "sentence1": marked, "sentence2": marked, "label": np.array(labels, bool)})


def test_the_threshold_comes_from_the_development_rows():
    predictions = pd.concat({"tuning": pd.Series([0.1, np.nan, 0.3]), "test": pd.Series([0.25, 0.4, 0.5, 0.6])})
    result, threshold = definitions("14").judge(predictions, labelled([0, 1, 1]), labelled([0, 0, 1, 1]))
    assert threshold == pytest.approx(0.2) and result.score == 0.5  # the test's own best threshold would score 1


def test_a_rival_gains_nothing_by_leaving_rows_out():
    cosines = pd.DataFrame({"picky": [1, 2, np.nan, np.nan], "whole": [1, 3, 2, 4]})
    merits = definitions("14").merit(cosines, pd.DataFrame({"score": [1, 2, 3, 4]}))
    assert merits.to_dict() == pytest.approx({"picky": 0.5, "whole": 0.8})


def test_only_hindsight_picks_what_does_well_on_the_test():
    table = labelled([0, 1] * 10)
    right = table["label"].to_numpy(float)
    fair = np.where(np.arange(20) < 4, 1 - right, right)
    good_first = {"dev": np.c_[right, fair], "test": np.c_[fair, right]}
    notebook = definitions(
        "14",
        rivals={"a": 1, "b": 1},
        read_part=lambda name: table,
        rival_layers=lambda model, name, reference: pd.DataFrame(good_first[name] * (1 if model == "a" else -1)),
        parts_of=lambda system, name: pd.DataFrame(good_first[name], columns=["a", "b"]),
    )
    found = notebook.contestants(SimpleNamespace(weights={"a": 0.25, "b": 0.75}), "test", ["dev"])
    chosen = {system: choice for system, (_, choice) in found.items()}
    assert chosen["best layer"] == "a, layer 0" and chosen["best part"] == "a"
    assert chosen["best layer with hindsight"] == "a, layer 1"
    np.testing.assert_allclose(found["usage"][0]["test"], 0.25 * fair + 0.75 * right)
    np.testing.assert_allclose(found["layers joined"][0]["test"], fair / stats.tstd(right) - right / stats.tstd(fair))


def test_rivals_read_only_the_words_near_the_target(tmp_path, monkeypatch):
    tiny_models.save(tmp_path / "tiny", kind="wordpiece")
    monkeypatch.setitem(named_models.MODELS, "tiny", str(tmp_path / "tiny"))
    table = wp.read_usages("examples-en")
    padded = table.assign(sentence1=table["sentence1"] + " the" * 12)
    padded.to_csv(tmp_path / "near.csv", index=False)
    padded.assign(sentence1=padded["sentence1"] + " cat" * 30).to_csv(tmp_path / "far.csv", index=False)
    notebook = definitions("14", rivals={"tiny": 2})
    near, far = (notebook.rival_layers("tiny", tmp_path / name, "examples-en") for name in ("near.csv", "far.csv"))
    assert near.shape == (48, 3) and near[2].std() > 0
    pd.testing.assert_frame_equal(near, far)


def test_parts_of_a_set_share_no_word_and_lose_no_row(needs):
    needs("wic", "scws")
    first, rest = read_part("wic-train[0:1]"), read_part("wic-train[1:5]")
    assert len(first) + len(rest) == 5428 and len(first) > 0 and set(first["word"]).isdisjoint(rest["word"])
    assert len(read_part("scws")) == 241


def test_wics_reused_sentences_are_as_many_as_the_lesson_says(needs):
    needs("wic")
    test, learned = (read_part(name)[["sentence1", "sentence2"]] for name in ("wic-dev", "wic-train[1:5]"))
    assert test.isin(learned.to_numpy().ravel()).any(axis=1).sum() == 83


def test_the_control_averages_a_parts_layers_and_ignores_its_matrix(tmp_path, monkeypatch):
    tiny_models.save(tmp_path / "tiny", kind="wordpiece")
    monkeypatch.setitem(named_models.MODELS, "tiny", str(tmp_path / "tiny"))
    table = wp.read_usages("examples-en")
    encoder = wp.Transformer(str(tmp_path / "tiny"), layers=2, precision="float32")
    first, second = (encoder.encode(table[column]) for column in ("sentence1", "sentence2"))
    shape = (3, 1, first.shape[1])
    deaf = np.ones((2 * first.shape[1], 1))
    Projection(np.array([[2, 3], [2, 3]]), np.zeros(shape), np.ones(shape), deaf).save(tmp_path / "tiny.npz")
    found = definitions("14").controls(SimpleNamespace(folder=tmp_path), "tiny", "fi", "examples-en", ["examples-en"])
    assert list(found) == ["part without its matrix"]
    np.testing.assert_allclose(found["part without its matrix"][0]["test"], wp.cosine(first, second), atol=1e-4)
