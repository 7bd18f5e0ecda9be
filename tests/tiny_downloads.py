"""Tiny files of the real formats, put where the JUSTMasters paper's own models would be downloaded to."""

import gzip
import inspect
import shutil

import pandas as pd
import tiny_models
import torch
from gensim.models import FastText, fasttext
from huggingface_hub import constants

import wordplus as wp
from wordplus.contextual import hub
from wordplus.contextual.contexts import every_word
from wordplus.contextual.systems import catalogue
from wordplus.notebook import score_rows
from wordplus.storage import downloads, paths


def _places(name):
    found = [paths.raw(source.path) for source in downloads.catalogue()[name]]
    found[0].parent.mkdir(parents=True, exist_ok=True)
    return found


def examples(language):
    """With other words in each row's second context, so that static vectors predict some change."""
    pairs = wp.read_pairs(f"examples-{language}")
    return pairs.assign(context2=pairs["context2"].to_numpy()[::-1])


def add_fasttext(language):
    pairs = examples(language)
    lines = [every_word(text).words for text in [*pairs["context1"], *pairs["context2"]]]
    peer = FastText(lines, vector_size=8, min_count=1, bucket=200, workers=1, epochs=1)
    for kind in ("wiki", "crawl"):
        peer.wv.save_word2vec_format(str(*_places(f"fasttext-{kind}-{language}")))
    with gzip.open(*_places(f"fasttext-subword-{language}"), "wb") as stream:
        fasttext.save_facebook_model(peer, stream)
    return peer.wv


def add_elmo(folder):
    for name, place in zip(["options.json", "lm_weights.hdf5"], _places("elmo"), strict=True):
        shutil.copy(folder / name, place)


def add_finnish_bert(folder, monkeypatch):
    """As a pickle in the hub's cache, which is the form that needs consent."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(folder))
    monkeypatch.setattr(hub, "_snapshot", inspect.unwrap(hub._snapshot))  # or later tests would find it too
    model, commit = folder / "models--TurkuNLP--bert-base-finnish-cased-v1", "a" * 40
    snapshot = model / "snapshots" / commit
    network, _ = tiny_models.save(snapshot)
    (snapshot / "model.safetensors").unlink()
    torch.save(network.state_dict(), snapshot / "pytorch_model.bin")
    (model / "refs").mkdir()
    (model / "refs" / "main").write_text(commit)


def own_scores(row, language, monkeypatch):
    """One row of the paper's table, scored from the files that are here, or else the reason why it is not."""
    monkeypatch.setenv("WORDPLUS_OFFLINE", "1")
    try:
        system = catalogue.build(row, language, fetch=False, allow_pickle=True)
    except wp.UnavailableError as error:
        return pd.DataFrame([{"kind": "not run", "note": str(error)}])
    pairs = examples(language)
    return pd.DataFrame(score_rows(system.predict(pairs), pairs, kind="rebuilt"))
