import gzip
import shutil

import numpy as np
import pytest

import wordplus as wp
from wordplus.contextual.contexts import parse
from wordplus.contextual.systems.features import describe
from wordplus.storage import downloads, paths

AS_PUBLISHED = {"en": (0.7125, 0.5731), "fi": (0.6712, 0.2894), "hr": (0.5872, 0.4024), "sl": (0.6034, 0.5159)}
PAIR = "<strong>a</strong> <strong>b</strong>"


def scores(system, language):
    pairs = wp.read_pairs(f"cosimlex-{language}")
    return [result.score for result in wp.score_pairs(system.predict(pairs), pairs).values()]


@pytest.mark.parametrize("language", [*(pytest.param(one, marks=pytest.mark.slow) for one in ("en", "hr", "sl")), "fi"])
def test_the_baseline_gives_the_published_figures(needs, language):
    needs("cosimlex")
    assert scores(wp.system("baseline", language), language) == pytest.approx(AS_PUBLISHED[language], abs=0.001)


@pytest.mark.slow
def test_the_automatic_precision_moves_scores_by_little(needs):
    needs("cosimlex")
    assert scores(wp.Ensemble([(1, wp.Transformer(precision="auto"))]), "sl") == pytest.approx(
        AS_PUBLISHED["sl"], abs=0.003
    )


def test_an_ensemble_by_hand():
    alike, apart = (wp.StaticEncoder(wp.Space(["a", "b"], vectors)) for vectors in ([[1, 0], [1, 0]], [[3, 0], [0, 3]]))
    assert wp.Ensemble([(2, alike), (1, apart)]).similarity(PAIR) == pytest.approx(10 * 4 / 13)
    assert wp.Ensemble([(2, alike), (1, apart)], normalise=True).similarity(PAIR) == pytest.approx(8)
    assert np.isnan(wp.Ensemble([(1, alike)]).similarity(PAIR.replace(">b<", ">unknown<")))


@pytest.fixture
def spacy_models():
    for package in ("en_core_web_lg", "hr_core_news_lg"):
        pytest.importorskip(package, reason=f"needs: python -m spacy download {package}")


def test_english_features(needs, spacy_models):
    needs("wordnet")
    hot, _ = describe(parse("The soup is <strong>hot</strong>, not <strong>cold</strong>."))
    assert (hot["antonym"], hot["synonym"], hot["edit distance"], hot["part of speech"]) == (1, 0, 3, ["ADJ"])
    cars, _ = describe(parse("Two <strong>cars</strong> and an <strong>automobile</strong>."))
    assert (cars["antonym"], cars["synonym"], cars["morphology"]) == (0, 1, ["Number=Plur"])


def test_a_stand_in_is_asked_for_and_named(empty_home, monkeypatch, spacy_models):
    monkeypatch.setenv("WORDPLUS_OFFLINE", "1")
    with pytest.raises(wp.UnavailableError, match="cc.hr.300.vec.gz.*stand_ins=True"):
        wp.system("justmasters", "hr")
    system = wp.system("justmasters", "hr", stand_ins=True)
    assert system.name.startswith("stand-in") and "not an ensemble" in system.note and len(system.parts) == 1


def test_the_real_ensemble_runs_once_its_files_are_there(empty_home, monkeypatch):
    monkeypatch.setenv("WORDPLUS_OFFLINE", "1")
    for name, ending in [("crawl", "vec"), ("subword", "bin")]:
        path = paths.raw(downloads.catalogue()[f"fasttext-{name}-hr"][0].path)
        path.parent.mkdir(parents=True)
        with paths.gensim_data(f"crime-and-punishment.{ending}").open("rb") as source, gzip.open(path, "wb") as copy:
            shutil.copyfileobj(source, copy)
    system, words = wp.system("justmasters", "hr"), wp.load_vectors(paths.gensim_data("crime-and-punishment.vec"))
    first, second = words.words[3:5]
    assert (system.note, [weight for weight, _ in system.parts]) == ("", [0.7, 0.65])
    expected = 10 * wp.cosine(words[first], words[second])  # both files hold one model
    assert system.similarity(f"<strong>{first}</strong> <strong>{second}</strong>") == pytest.approx(expected, abs=0.01)
