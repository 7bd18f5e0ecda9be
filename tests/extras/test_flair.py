"""Run by `make test-all`, in an environment that has flair."""

import flair
import numpy as np
import pytest
import tiny_downloads
import torch
from flair.data import Dictionary
from flair.models import LanguageModel

import wordplus as wp
from wordplus.contextual.contexts import parse
from wordplus.contextual.flair_encoder import Flair
from wordplus.contextual.systems.catalogue import ROWS


@pytest.fixture
def models(tmp_path):
    characters = Dictionary()
    for character in "abcdefghijklmnopqrstuvwxyz \n":
        characters.add_item(character)
    torch.manual_seed(0)
    for name in ("forward", "backward"):
        LanguageModel(characters, name == "forward", hidden_size=8, nlayers=1, embedding_size=4).save(tmp_path / name)
    return str(tmp_path / "forward"), str(tmp_path / "backward")


def test_each_direction_sees_only_its_own_side(models):
    forward, backward, stacked = (Flair(*chosen, allow_pickle=True) for chosen in (models[:1], models[1:], models))
    one, other = ([parse(f"<strong>a</strong> <strong>b</strong> {end}")] for end in ("cat", "dog"))
    np.testing.assert_allclose(forward.encode(one), forward.encode(other), atol=1e-6)
    assert not np.allclose(backward.encode(one), backward.encode(other), atol=1e-4)
    assert sorted(stacked.encode(one)[0]) == pytest.approx(sorted([*forward.encode(one)[0], *backward.encode(one)[0]]))


WITH_FLAIR = [(language, row) for language in ROWS for row in ROWS[language] if "Flair forward" in row.parts]


@pytest.mark.parametrize(("language", "row"), WITH_FLAIR)
def test_the_papers_rows_run_once_flair_has_their_files(language, row, models, empty_home, tmp_path, monkeypatch):
    monkeypatch.setenv("WORDPLUS_OFFLINE", "1")
    monkeypatch.setattr(flair, "cache_root", tmp_path / "flair")
    (flair.cache_root / "embeddings").mkdir(parents=True)
    tiny_downloads.add_fasttext(language)
    tiny_downloads.add_finnish_bert(tmp_path / "hub", monkeypatch)
    assert tiny_downloads.own_scores(row, language, monkeypatch)["note"].str.contains("WORDPLUS_OFFLINE").all()
    for direction in ("forward", "backward"):
        (tmp_path / direction).rename(flair.cache_root / "embeddings" / f"lm-{language}-opus-large-{direction}-v0.1.pt")
    scores = tiny_downloads.own_scores(row, language, monkeypatch)
    assert set(scores["kind"]) == {"rebuilt"} and scores["score"].between(-1, 1).all()


def test_loading_needs_consent(models):
    with pytest.raises(wp.InputError, match="allow_pickle"):
        Flair(*models)
