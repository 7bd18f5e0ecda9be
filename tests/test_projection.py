"""wp.system("usage"): what a projection computes, that training finds the sense, and what is stored."""

import numpy as np
import pandas as pd
import pytest
import tiny_models
from sklearn.metrics import roc_auc_score

import wordplus as wp
from wordplus.contextual import contexts, projection, signals
from wordplus.contextual.usage_systems import cosines_between
from wordplus.experiments import projecting, usage_trial
from wordplus.storage import files, paths


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    tiny_models.save(tmp_path / "tiny")
    monkeypatch.setitem(signals.MODELS, "tiny", str(tmp_path / "tiny"))
    return projecting.encoder_for("tiny", "float32")


@pytest.fixture
def stored(tiny, tmp_path):
    training, _ = projecting.open_sets(["examples-en"], [])
    learned = projecting.train(*projecting.prepare(tiny, training, 8))
    projection.store(tmp_path / "usage", {"tiny": learned}, {"tiny": 1.0}, projecting.terms(training))
    return learned


@pytest.mark.parametrize(("reach", "kept"), [(0, "<strong>d</strong>,"), (1, "c <strong>d</strong>, e"), (9, None)])
def test_a_window_keeps_whole_words_on_each_side(reach, kept):
    text = "a b c <strong>d</strong>, e f"
    assert contexts.around(contexts.parse(text, 1), reach).marked() == (kept or text)


def test_the_bands_lie_in_the_upper_half_and_are_never_empty():
    assert projection.bands(24) == [range(13, 17), range(17, 21)]
    assert all(len(band) and band[-1] <= depth for depth in range(1, 50) for band in projection.bands(depth))


def test_a_projection_by_hand():
    states = np.array([9, 3, 7, 11], np.float32).reshape(4, 1, 1)
    ones = np.ones_like(states)
    project = projection.Projection(np.array([[1, 3], [3, 4]]), ones, 2 * ones, np.array([[1], [10]], np.float32))
    assert project(states).item() == (1 + 3) / 2 + 10 * 5


def test_training_quietens_a_loud_nuisance_on_rows_that_it_never_saw():
    random = np.random.default_rng(0)
    labels, sense = random.random(4000) < 0.5, random.normal(size=(2, 4000, 8))
    sense[1, labels] = sense[0, labels]
    features = np.concatenate([sense, 4 * random.normal(size=sense.shape)], axis=2).reshape(-1, 16).astype(np.float32)
    rows, start = np.arange(8000).reshape(2, -1), projection.Projection(None, None, None, np.eye(16, dtype=np.float32))
    examples = projecting.Examples(features, rows[:, :3000], labels[:3000].astype(np.float32), np.zeros(3000, int))
    before, after = (
        roc_auc_score(labels[3000:], cosines_between(features @ one.matrix, rows[:, 3000:]))
        for one in (start, projecting.train(start, examples, epochs=100))
    )
    assert before < 0.65 and after > 0.95


def test_held_out_words_are_not_trained_on():
    training, development = projecting.open_sets(["examples-en"], [])
    (kept,), (held_out,) = training.values(), development.values()
    assert set(kept["word"]).isdisjoint(held_out["word"])
    assert len(kept) + len(held_out) == len(wp.read_usages("examples-en"))


def test_the_mix_goes_to_the_model_that_knows():
    labels = np.arange(200) % 2 == 0
    noise = np.random.default_rng(0).normal(size=(2, 200))
    cosines = {"useless": {"set": noise[0]}, "good": {"set": 0.1 * (labels + noise[1])}}
    assert projecting.choose_weights(cosines, {"set": pd.DataFrame({"label": labels})})["good"] >= 0.95


def test_a_stored_system_gives_what_was_fitted_in_any_order_of_rows(tiny, stored, tmp_path):
    table, system = wp.read_usages("examples-en"), projection.Projected("en", "float32", tmp_path / "usage")
    fitted = projecting.closeness(stored, tiny, {"all": table})["all"]
    np.testing.assert_allclose(system.predict(table[::-1]).sort_index(), fitted, atol=2e-3)
    assert system.similarity(*table.loc[3, ["sentence2", "sentence1"]]) == pytest.approx(fitted[3], abs=2e-3)


def test_the_trials_rival_is_the_layer_that_leads_in_development(tiny, stored, tmp_path):
    system = projection.Projected("en", "float32", tmp_path / "usage")
    found = usage_trial.run_trial({"examples-en": ["examples-en"]}, [tiny.model], "float32", system)
    layers, scores = found["development-layers"], found["usage-scores"].set_index("system")["score"]
    assert scores["best single layer"] == layers["score"].max()
    lead = found["usage-contrasts"].set_index("second").loc["best single layer", "difference"]
    assert lead == pytest.approx(scores["usage"] - scores["best single layer"])


def test_storing_replaces_nothing_else_and_a_newer_format_is_refused(stored, tmp_path):
    files.write_json(tmp_path / "usage" / "usage.json", {"format": 99})
    with pytest.raises(wp.InputError, match="needs a newer wordplus"):
        projection.Projected(folder=tmp_path / "usage")
    with pytest.raises(wp.InputError, match="something other than projections"):
        projection.store(tmp_path, {"tiny": stored}, {"tiny": 1.0}, {})


def test_the_shipped_system_is_small_states_its_terms_and_names_an_untested_language():
    assert sum(path.stat().st_size for path in paths.bundled("data", "usage").iterdir()) < 5e6
    assert "CC BY-NC" in wp.system("usage").terms["wic-train"]
    with pytest.warns(UserWarning, match="untested on 'sw'"):
        assert "untested" in wp.system("usage", "sw").note


@pytest.mark.slow
def test_the_shipped_system_tells_everyday_senses_apart():
    table = wp.read_usages("examples-en")
    assert wp.score_usages(wp.system("usage").predict(table), table).score > 0.7
