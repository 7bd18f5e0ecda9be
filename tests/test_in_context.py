"""What the notebooks on words in context share."""

import numpy as np
import pandas as pd
import pytest
import tiny_models

import wordplus as wp
from wordplus.contextual.systems.features import Features
from wordplus.notebook import contrast_rows, layer_cosines, open_pairs, score_rows

WORDS = [f"w{i}" for i in range(30)]


def encoder(seed):
    return wp.StaticEncoder(wp.Space(WORDS, np.random.default_rng(seed).normal(size=(30, 6))), f"encoder {seed}")


def alone(seed):
    return wp.Ensemble([(1, encoder(seed))])


@pytest.fixture
def pairs():
    """Its ratings are the cosines of encoder 0."""
    table = pd.DataFrame({"word1": WORDS[:25], "word2": "x"})
    for k in (1, 2):
        table[f"context{k}"] = [f"The <strong>w{i}</strong>, <strong>w{i + k}</strong> 7." for i in range(25)]
    truth = alone(0).predict(table)
    return table.assign(sim1=truth["sim_context1"], sim2=truth["sim_context2"])


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("one") / "tiny"
    tiny_models.save(folder, kind="wordpiece")
    return str(folder)


def test_a_contrast_is_the_first_systems_score_minus_the_seconds(pairs):
    right = alone(0).predict(pairs)
    wrong = alone(1).predict(pairs)
    assert [row["score"] for row in score_rows(right, pairs)] == pytest.approx([1, 1])
    on_changes = contrast_rows(right, wrong, pairs, ("right", "wrong"))[0]
    assert (on_changes["contrast"], on_changes["subtask"]) == ("right − wrong", "subtask 1")
    assert on_changes["difference"] == pytest.approx(1 - wp.cosine(right["change"], wrong["change"]))


def test_what_the_ratings_cannot_score_is_left_out_with_the_reason(pairs, tmp_path, capsys):
    pairs.assign(sim2=pairs["sim1"]).to_csv(tmp_path / "equal.csv", index=False)
    equal = open_pairs(str(tmp_path / "equal.csv"), "en")
    assert "Not run: subtask 1. Every pair has the same rating" in capsys.readouterr().out
    predicted = alone(0).predict(pairs)
    for rows in (score_rows(predicted, equal), contrast_rows(predicted, predicted, equal)):
        assert [row["subtask"] for row in rows] == ["subtask 2"]
    assert score_rows(predicted, pairs.drop(columns=["sim1", "sim2"])) == []


def test_a_raw_layers_cosines_are_that_layers_and_an_unreadable_target_lowers_the_coverage(tiny):
    pairs = wp.read_pairs("examples-en")
    pairs.loc[0, ["context1", "context2"]] = "the <strong>แมว</strong> and a <strong>cat</strong>"
    found = layer_cosines([tiny], pairs, "en", "float32")
    expected = wp.Ensemble([(1, wp.Transformer(tiny, 1, precision="float32"))]).predict(pairs)
    both = pd.concat([expected["sim_context1"], expected["sim_context2"]])
    np.testing.assert_allclose(10 * found["tiny", "raw"][1], both, atol=1e-4)
    assert [row["n"] for row in score_rows(found["tiny", "standardised"][1], pairs)] == [11, 22]


def test_two_models_of_one_short_name_are_kept_apart(tiny, tmp_path):
    tiny_models.save(tmp_path / "tiny", kind="wordpiece")
    models = [tiny, str(tmp_path / "tiny")]
    found = layer_cosines(models, wp.read_usages("examples-en"), "en", "float32")
    assert {model for model, _ in found} == set(models)


def test_features_that_are_not_named_are_left_out(monkeypatch):
    described = {"antonym": 1.0, "edit distance": 3.0, "entity": ["none"]}
    monkeypatch.setattr("wordplus.contextual.systems.features.spacy_pipeline", lambda language: None)
    monkeypatch.setattr("wordplus.contextual.systems.features.describe", lambda context: [described, described])
    for names, expected in [(["antonym", "edit distance"], [1, 3]), (["edit distance", "entity"], [3, 1])]:
        hot, _ = Features(names).encode(["<strong>hot</strong> <strong>cold</strong>"])
        assert hot[hot != 0].tolist() == expected
