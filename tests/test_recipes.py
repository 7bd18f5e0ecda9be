"""wp.system("pair"), "small" and "light": their arithmetic, and what they predict."""

import shutil

import numpy as np
import pandas as pd
import pytest

import wordplus as wp
from wordplus.contextual.contexts import parse
from wordplus.contextual.systems import opposites
from wordplus.contextual.systems.recipes import Recipe, onto_scale
from wordplus.showing.outputs import published
from wordplus.storage import downloads, files, paths

FIXED, MOVING = "MiniLM: words alone", "MPNet: upper half"
BOTH = ["sim_context1", "sim_context2"]
SLOW = pytest.mark.slow


def marked(first, second):
    return f"<strong>{first}</strong> and <strong>{second}</strong>"


def three_examples(system, language="en"):
    return system.predict(wp.read_pairs(f"examples-{language}").head(3))[BOTH].to_numpy().ravel()


def by_hand(folder, rule, fixed, moving):
    """A recipe whose two signals always take these values."""
    recipe = {
        "opposites": rule,
        "level": {"intercept": 4, "weights": {FIXED: 10}, "means": {FIXED: 0.5}},
        "change": {"intercept": 0, "weights": {MOVING: 5}, "means": {MOVING: 0.1}},
    }
    detector = {"weights": [1.0], "intercept": -1.0}
    files.write_json(folder / "pair.json", {"format": 1, "recipes": {"mine": recipe}, "opposites": detector})
    system = Recipe("mine", "en", path=folder / "pair.json")
    system.measure = lambda contexts: pd.DataFrame({FIXED: fixed, MOVING: moving})
    return system


def test_the_level_sets_the_mean_and_the_change_sets_the_difference(tmp_path):
    system = by_hand(tmp_path, None, fixed=[0.6, 0.4, 0.8, 0.4], moving=[0.2, 0.9, 0.6, 0.7])
    found = system.predict(wp.read_pairs("examples-en").head(2))
    np.testing.assert_allclose(found[[*BOTH, "change"]], [[5, 7, 2], [3.5, 2.5, -1]])


def test_a_part_keeps_only_its_own_sources_weights(tmp_path):
    system, pair = by_hand(tmp_path, "listed", [0.7, 0.7], [0.2, 0.6]), wp.read_pairs("examples-en").head(1)
    np.testing.assert_allclose(system.part("MiniLM").predict(pair)[BOTH], [[6, 6]])
    np.testing.assert_allclose(system.part("MPNet").predict(pair)[BOTH], [[3, 5]])
    assert (system.sources, system.opposites) == (["MiniLM", "MPNet"], "listed")
    with pytest.raises(wp.InputError, match="source"):
        system.part("mBERT")


def test_listed_opposites_fall_to_the_average_and_never_rise_to_it(needs, tmp_path):
    needs("wordnet")
    contexts = [parse(marked(*pair)) for pair in [("hot", "cold"), ("car", "automobile"), ("hot", "cold")]]
    np.testing.assert_allclose(by_hand(tmp_path, "listed", [0.9, 0.9, 0.3], 0).similarities(contexts), [4, 8, 2])


def test_guessed_opposites_fall_in_proportion_to_their_chance(tmp_path, monkeypatch):
    monkeypatch.setattr(opposites, "features", lambda *_: 1 + np.log([[3], [1], [3]]))  # chances of 3/4, 1/2 and 3/4
    system = by_hand(tmp_path, "guessed", [0.9, 0.9, 0.3], 0)
    np.testing.assert_allclose(system.similarities([parse(marked("a", "b"))] * 3), [5, 6, 2])


def test_values_beyond_the_scale_are_bent_onto_it_and_keep_their_order():
    np.testing.assert_allclose(
        onto_scale(np.array([-4, 0, 0.5, 5, 9.5, 10, 14])), [0.05, 0.25, 0.5, 5, 9.5, 9.75, 9.95]
    )


def test_wordnet_lists_inflected_opposites_but_not_synonyms(needs):
    needs("wordnet")
    pairs = [("hot", "cold"), ("Bought", "sold"), ("car", "automobile"), ("xqz", "cold")]
    assert opposites.listed(pairs).tolist() == [1, 1, 0, 0]


def test_an_unknown_recipe_and_a_newer_format_are_refused(tmp_path):
    with pytest.raises(wp.InputError, match="multilingual"):
        Recipe("finnish", "fi")
    files.write_json(tmp_path / "recipes.json", {"format": 99})
    with pytest.raises(wp.InputError, match="needs a newer wordplus"):
        Recipe("light", "en", path=tmp_path)


# The expected numbers in the next two tests come from the code that first stored these recipes. Never make them anew.
@pytest.mark.parametrize(
    ("name", "language", "expected"),
    [
        ("light", "en", [5.5273, 2.3198, 4.5149, 8.9259, 6.072, 3.9798]),
        ("light", "hr", [4.9177, 3.2921, 3.114, 2.1225, 6.6967, 5.3985]),
        ("small", "en", [3.401, 1.5614, 6.2907, 7.8006, 4.9754, 3.9594]),
        ("small", "fi", [3.7718, 1.4354, 8.539, 7.9042, 2.3697, 2.7153]),
        pytest.param("pair", "en", [4.9835, 2.3852, 5.41, 8.5687, 6.1556, 3.1847], marks=SLOW),
        pytest.param("pair", "fi", [6.0666, 2.5833, 6.3922, 7.4803, 5.3617, 5.423], marks=SLOW),
    ],
)
def test_a_shipped_recipe_predicts_what_it_always_did(needs, name, language, expected):
    if (name, language) == ("pair", "en"):
        needs("wordnet")
    found = three_examples(wp.system(name, language, precision="float32"), language)
    np.testing.assert_allclose(found, expected, atol=2e-3)


@pytest.mark.parametrize(
    ("signal", "expected"),
    [
        ("mBERT: lower third", [3.2279, 3.1635, 3.5507, 4.0787, 2.9377, 2.5308]),
        ("mBERT: middle third", [3.8389, 3.116, 3.7138, 5.0791, 3.9884, 3.2596]),
        ("mBERT: upper third", [4.5215, 3.5674, 3.7519, 5.8855, 4.3518, 3.3599]),
        ("mBERT: upper half", [4.315, 3.4179, 3.7351, 5.6697, 4.2683, 3.3703]),
        ("mBERT: static + contextual", [3.6, 3.014, 3.4719, 4.3094, 3.2766, 2.825]),
        ("mBERT: substitutes", [4.1904, 3.108, 3.4733, 6.1513, 5.1611, 3.5979]),
        pytest.param("RoBERTa: substitutes", [3.854, 3.1014, 2.6058, 6.4714, 5.8241, 2.7098], marks=SLOW),
        ("word2vec-PLUS: typical", [3.8577, 3.8577, 4.1371, 4.1371, 2.9448, 2.9448]),
        ("word2vec-PLUS: topical", [3.7123, 3.7123, 4.0336, 4.0336, 2.8391, 2.8391]),
        ("WordNet: synonyms", [2.5] * 6),
        ("WordNet: not antonyms", [7.5] * 6),
        ("WordNet: path", [3.75, 3.75, 4.1667, 4.1667, 2.5, 2.5]),
    ],
)
def test_a_users_folder_may_name_any_kind_of_signal_that_was_released(needs, tmp_path, signal, expected):
    if "BERT" not in signal:
        needs("wordnet")
    shutil.copy(paths.bundled("data", "light", "mBERT.en.npy"), tmp_path)
    recipe = {"intercept": 3, "weights": {signal: 5}, "means": {signal: 0.1}}
    files.write_json(tmp_path / "recipes.json", {"format": 1, "recipes": {"english": recipe}})
    np.testing.assert_allclose(three_examples(Recipe("english", "en", "float32", path=tmp_path)), expected, atol=2e-3)


@pytest.mark.parametrize("name", ["light", "small", pytest.param("pair", marks=SLOW)])
def test_a_shipped_recipe_repeats_its_published_score(needs, name):
    needs("cosimlex")
    pairs = wp.read_pairs("cosimlex-fi")
    found = [result.score for result in wp.score_pairs(wp.system(name, "fi").predict(pairs), pairs).values()]
    expected = published("systems", "systems").query("language == 'fi' and system == @name")["score"]
    assert found == pytest.approx(expected.tolist(), abs=0.005)


def test_a_prediction_does_not_depend_on_its_company():
    system, pairs = wp.system("light", "hr", precision="float32"), wp.read_pairs("examples-hr")
    together = system.predict(pairs)
    np.testing.assert_allclose(system.predict(pairs.iloc[[4]]), together.iloc[[4]], atol=1e-3)
    assert system.similarity(pairs["context2"][7]) == pytest.approx(together["sim_context2"][7], abs=1e-3)
    assert together[BOTH].stack().between(0, 10).all()


def test_small_rates_opposites_below_synonyms_and_ignores_the_order_of_contexts():
    small, pairs = wp.system("small", precision="float32"), wp.read_pairs("examples-en").head(3)
    opposed = small.similarity("The left tap runs <strong>hot</strong> and the right tap runs <strong>cold</strong>.")
    alike = small.similarity("He parked the <strong>car</strong>, the finest <strong>automobile</strong> in town.")
    assert 0 < opposed < alike - 1 < 9
    swapped = pairs.rename(columns={"context1": "context2", "context2": "context1"})
    np.testing.assert_allclose(small.predict(pairs)["change"], -small.predict(swapped)["change"], atol=1e-3)


def test_an_unknown_language_gets_the_multilingual_recipe_and_says_so():
    with pytest.warns(UserWarning, match="no data for 'de'"):
        system = wp.system("pair", "de")
    assert system.level == wp.system("pair", "fi").level != wp.system("pair", "en").level
    assert "multilingual" in system.note


@pytest.mark.filterwarnings("ignore:there is no data")
def test_light_has_statistics_of_its_own_for_every_language():
    found = [wp.system("light", language).standardiser("mBERT") for language in [*downloads.LANGUAGES, "de"]]
    assert all((one.spread > 0).all() for one in found)
    assert len({one.mean.tobytes() for one in found}) == 5
