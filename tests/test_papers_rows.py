"""A row that is "not run" switches on once its files are there. Flair's rows are in tests/extras."""

import pytest
import tiny_downloads
from conftest import USERS_DOWNLOADS

import wordplus as wp
from wordplus.contextual import hub
from wordplus.contextual.systems.catalogue import ROWS, build
from wordplus.contextual.systems.pair_systems import as_predictions, contexts_of

MISSING = {"ELMo", "fastText", "fastText subwords", "Finnish BERT"}
CASES = {f"{language} {row.name}": (language, row) for language in ROWS for row in ROWS[language]}
CASES = {name: (language, row) for name, (language, row) in CASES.items() if set(row.parts) <= MISSING}


@pytest.fixture
def offline(needs, request, monkeypatch):
    needs("elmo-tiny")
    monkeypatch.setenv("WORDPLUS_OFFLINE", "1")
    monkeypatch.setattr(tiny_downloads.constants, "HF_HUB_CACHE", str(request.getfixturevalue("empty_home") / "none"))
    monkeypatch.setattr(hub, "_snapshot", hub._snapshot.__wrapped__)  # which would remember an earlier test's models


@pytest.mark.parametrize("case", CASES)
def test_a_row_is_run_once_its_files_are_there(case, offline, tmp_path, monkeypatch):
    language, row = CASES[case]
    assert set(tiny_downloads.own_scores(row, language, monkeypatch)["kind"]) == {"not run"}
    tiny_downloads.add_fasttext(language)
    tiny_downloads.add_elmo(USERS_DOWNLOADS / "elmo-tiny")
    tiny_downloads.add_finnish_bert(tmp_path / "hub", monkeypatch)
    scores = tiny_downloads.own_scores(row, language, monkeypatch)
    assert set(scores["kind"]) == {"rebuilt"} and scores["n"].equals(scores["total"])
    assert scores["score"].notna().all()


def test_the_fasttext_row_has_gensims_cosines(offline, monkeypatch):
    (language, row), pairs = CASES["sl fastText"], tiny_downloads.examples("sl")
    peer = tiny_downloads.add_fasttext(language)
    cosines = wp.cosine(*zip(*(peer[context.words] for context in contexts_of(pairs)), strict=True))
    expected = [result.score for result in wp.score_pairs(as_predictions(cosines), pairs).values()]
    assert tiny_downloads.own_scores(row, language, monkeypatch)["score"].tolist() == pytest.approx(expected, abs=1e-3)


def test_without_fetch_a_missing_file_is_named_and_never_asked_for(offline):
    with pytest.raises(wp.UnavailableError, match="`wordplus fetch fasttext-wiki-sl`") as caught:
        build(CASES["sl fastText"][1], "sl", fetch=False)
    assert "WORDPLUS_OFFLINE" not in str(caught.value)  # which a download would have met


def test_a_stand_in_with_long_vectors_does_not_drown_the_other_part(monkeypatch):
    vectors = {"XLM-R base": [[100, 0], [0, 100]], "fastText": [[1, 0], [1, 0]]}

    def encoder(part, *options):
        if part not in vectors:
            raise wp.UnavailableError("Not here.")
        return wp.StaticEncoder(wp.Space(["a", "b"], vectors[part]))

    monkeypatch.setattr("wordplus.contextual.systems.catalogue._encoder", encoder)
    system = wp.system("justmasters", "fi", stand_ins=True)
    assert system.note == "XLM-R base for Finnish BERT"
    rating = system.similarity("<strong>a</strong> <strong>b</strong>")
    assert rating == pytest.approx(10 * 0.65**2 / (0.7**2 + 0.65**2))
