"""wp.system("usage"): what a projection computes, that notebook 16's learning finds the sense, and what is stored."""

from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
import tiny_models
from helpers import definitions
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import paired_cosine_distances

import wordplus as wp
from wordplus.contextual import contexts
from wordplus.contextual.systems import named_models, projection
from wordplus.contextual.usages import contexts_of
from wordplus.storage import files, paths


@pytest.fixture
def notebook():
    return definitions("16")


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    tiny_models.save(tmp_path / "tiny")
    monkeypatch.setitem(named_models.MODELS, "tiny", str(tmp_path / "tiny"))
    return named_models.encoder_for("tiny", "float32")


@pytest.mark.parametrize(("reach", "kept"), [(0, "<strong>d</strong>,"), (1, "c <strong>d</strong>, e"), (9, None)])
def test_a_window_keeps_whole_words_on_each_side(reach, kept):
    text = "a b c <strong>d</strong>, e f"
    assert contexts.around(contexts.parse(text, 1), reach).marked() == (kept or text)


def test_the_bands_lie_in_the_upper_half_and_are_never_empty(notebook):
    assert notebook.bands(SimpleNamespace(depth=24)).tolist() == [[13, 17], [17, 21]]
    for depth in range(1, 50):
        assert all(start < stop <= depth + 1 for start, stop in notebook.bands(SimpleNamespace(depth=depth)))


def test_a_projection_by_hand():
    states = np.array([9, 3, 7, 11], np.float32).reshape(4, 1, 1)
    ones = np.ones_like(states)
    project = projection.Projection(np.array([[1, 3], [3, 4]]), ones, 2 * ones, np.array([[1], [10]], np.float32))
    assert project(states).item() == (1 + 3) / 2 + 10 * 5


def test_grades_above_the_middle_of_their_range_count_as_the_same_sense(notebook, tmp_path):
    table = wp.read_usages("examples-en").head(5)
    table.assign(score=[1, 2.5, 2.6, 3.9, 4]).to_csv(tmp_path / "graded.csv", index=False)
    assert notebook.read_labelled(tmp_path / "graded.csv")["label"].tolist() == [False, False, True, True, True]
    table.drop(columns="score").to_csv(tmp_path / "bare.csv", index=False)
    with pytest.raises(wp.InputError, match="learning needs usages"):
        notebook.read_labelled(tmp_path / "bare.csv")


def test_each_pair_of_each_set_points_to_its_own_two_sentences(notebook, tiny):
    table = wp.read_usages("examples-en")
    sets = {"first": table[:3], "second": table[3:8]}
    states, places = notebook.encode(tiny, sets)
    for column, own in zip(["sentence1", "sentence2"], places, strict=True):
        expected = tiny.by_layer([contexts.around(contexts.parse(text, 1), 6) for text in table[column][:8]])
        np.testing.assert_allclose(states[:, own], expected[: len(states)], atol=1e-4)


def test_learning_quietens_a_loud_nuisance_on_rows_that_it_never_saw(notebook):
    random = np.random.default_rng(0)
    labels, sense = random.random(4000) < 0.5, random.normal(size=(2, 4000, 8))
    sense[1, labels] = sense[0, labels]
    vectors = np.concatenate([sense, 4 * random.normal(size=sense.shape)], axis=2).astype(np.float32)
    start = projection.Projection(None, None, None, np.eye(16, dtype=np.float32))
    tensors = notebook.as_tensors(vectors[:, :3000], {"set": pd.DataFrame({"label": labels[:3000]})})
    before, after = (
        roc_auc_score(labels[3000:], -paired_cosine_distances(*vectors[:, 3000:] @ one.matrix))
        for one in (start, notebook.learn(start, *tensors, epochs=40))
    )
    assert before < 0.65 and after > 0.95


def test_held_out_words_are_not_trained_on(notebook):
    (path,) = paths.bundled("notebooks").glob("16_*.ipynb")
    (split,) = [cell.source for cell in nbformat.read(path, 4).cells if cell.source.startswith("dev_sets =")]
    notebook.train_sets = {"mine": notebook.read_labelled("examples-en")}
    exec(split, vars(notebook))
    (kept,), (held_out,) = notebook.train_sets.values(), notebook.dev_sets.values()
    assert len(kept) > len(held_out) > 0 and set(kept["word"]).isdisjoint(held_out["word"])
    assert len(kept) + len(held_out) == len(wp.read_usages("examples-en"))


def test_the_mix_goes_to_the_model_that_knows():
    labels = np.arange(200) % 2 == 0
    noise = np.random.default_rng(0).normal(size=(2, 200))
    cosines = pd.DataFrame({"useless": noise[0], "good": 0.1 * (labels + noise[1])})
    notebook = definitions("16", models=list(cosines))
    assert notebook.choose_shares({"set": cosines}, {"set": pd.DataFrame({"label": labels})})["good"] == 1


def test_a_stored_system_mixes_what_was_fitted_in_any_order_of_rows(tiny, tmp_path, monkeypatch):
    monkeypatch.setitem(named_models.MODELS, "tiny too", named_models.MODELS["tiny"])
    notebook = definitions("16", directions=8, training=["mcl-wic-train", "mine.csv"])
    table = notebook.read_labelled("examples-en")
    start, learned = notebook.fit(tiny, {"examples-en": table})
    notebook.store(tmp_path / "usage", {"tiny": learned, "tiny too": start}, {"tiny": 0.75, "tiny too": 0.25})

    before, after = (one.closeness(tiny, contexts_of(table)) for one in (start, learned))
    expected, system = 0.75 * after + 0.25 * before, projection.Projected("en", "float32", tmp_path / "usage")
    assert learned.matrix.shape == (32, 8) and np.abs(after - before).max() > 0.02
    np.testing.assert_allclose(system.predict(table[::-1]).sort_index(), expected, atol=2e-3)
    assert system.similarity(*table.loc[3, ["sentence2", "sentence1"]]) == pytest.approx(expected[3], abs=2e-3)
    assert "CC BY-NC" in system.terms["mcl-wic-train"] and system.terms["mine.csv"] == "its owner's terms"


def test_a_left_out_score_owes_nothing_to_its_own_sources_labels(tiny):
    table = definitions("16").read_labelled("examples-en")

    def measured(own):
        notebook = definitions("16", directions=8, same_source={"dev": "own"}, dev_sets={"dev": table[32:]})
        notebook.train_sets = {"other": table[:16], "own": own}
        return notebook.measure(tiny, *notebook.fit(tiny, notebook.train_sets))

    honest, flipped = measured(table[16:32]), measured(table[16:32].assign(label=lambda rows: ~rows["label"]))
    np.testing.assert_array_equal(honest["left out", "dev"], flipped["left out", "dev"])
    assert not np.allclose(honest["after", "dev"], flipped["after", "dev"])


def test_the_mix_follows_grades_where_the_labels_cannot_tell():
    table = pd.DataFrame({"grade": [1, 2, 3, 4], "label": [False, False, True, True]})
    cosines = pd.DataFrame({"coarse": [20, 10, 40, 30], "fine": [1, 2, 3, 4]})
    assert definitions("16", models=list(cosines)).choose_shares({"set": cosines}, {"set": table})["fine"] == 1


def test_a_newer_format_is_refused(tmp_path):
    files.write_json(tmp_path / "usage.json", {"format": 99})
    with pytest.raises(wp.InputError, match="needs a newer wordplus"):
        projection.Projected(folder=tmp_path)


def test_the_shipped_system_is_small_states_its_terms_and_names_an_untested_language():
    assert sum(path.stat().st_size for path in paths.bundled("data").glob("usage*/*")) < 5e6
    assert all("CC BY-NC" in terms for terms in wp.system("usage", "en").terms.values())
    with pytest.warns(UserWarning, match="untested on 'sw'"):
        assert "untested" in wp.system("usage", "sw").note


def test_only_english_is_read_by_english_models():
    assert list(wp.system("usage", "en").weights) == ["RoBERTa large", "BERT large"]
    assert list(wp.system("usage", "fi").weights) == ["XLM-R large", "MiniLM"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "frozen"), [("en", [0.5981, 0.1219, 0.7652, 0.5365]), ("fi", [0.5742, 0.0902, 0.7892, 0.447])]
)
def test_the_shipped_system_predicts_what_it_did_when_frozen_and_tells_everyday_senses_apart(language, frozen):
    table = wp.read_usages("examples-en")
    found = wp.system("usage", language, precision="float32").predict(table)
    np.testing.assert_allclose(found[:4], frozen, atol=1e-3)
    assert wp.score_usages(found, table).score > 0.7
