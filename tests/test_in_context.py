"""What notebooks 07, 08 and 14 share, and the steps of notebook 08's appendix."""

import numpy as np
import pandas as pd
import pytest
import tiny_models
from helpers import definitions

import wordplus as wp
from wordplus.contextual.systems import catalogue
from wordplus.contextual.systems.features import FEATURES, Features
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


def test_each_rival_changes_one_thing_and_cleaning_cannot_move_static_vectors(pairs):
    whole = wp.Ensemble([(0.7, encoder(0)), (0.7, encoder(2)), (0.65, encoder(1))])
    rivals = definitions("08", table=pairs, predictions={"baseline": None}).rivals_of(whole)
    expected = {
        "first part": alone(0),
        "second part": alone(1),
        "weights 2:1": wp.Ensemble([(2, encoder(0)), (2, encoder(2)), (1, encoder(1))]),
        "without features": wp.Ensemble([(0.7, encoder(0)), (0.65, encoder(1))]),
        "without stop words": whole,
        "without digits": whole,
    }
    for name, system in expected.items():
        pd.testing.assert_frame_equal(rivals[name], system.predict(pairs))


def test_an_ablation_drops_only_the_named_feature(monkeypatch):
    monkeypatch.setattr("wordplus.contextual.systems.features.spacy_pipeline", lambda language: None)
    whole = wp.Ensemble([(0.7, encoder(0)), (0.7, Features()), (0.65, encoder(1))])
    without_feature = definitions("08").without_feature
    assert set(FEATURES) - set(without_feature(whole, "antonym").parts[1][1].names) == {"antonym"}
    assert not without_feature(whole, "all features").parts[1][1].names


def test_a_row_that_cannot_be_had_keeps_its_published_figure_apart_from_its_stand_in(pairs, monkeypatch):
    def build(row, language, stand_ins, **options):
        if not stand_ins:
            raise wp.UnavailableError("Not here.")
        return alone(0)

    monkeypatch.setattr(catalogue, "build", build)
    rows = definitions("08", table=pairs, language="hr").score_papers_row(catalogue.ROWS["hr"][1])
    shown = rows.query("subtask == 'subtask 2'").set_index("kind").loc[["not run", "stand-in"]]
    np.testing.assert_allclose(shown[["score", "published"]], [[np.nan, 0.443], [1, np.nan]])
