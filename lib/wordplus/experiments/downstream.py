"""Two uses of word vectors: ranking documents, and sentences weighted by frequency."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wordplus.errors import InputError
from wordplus.scoring import retrieval
from wordplus.scoring.metrics import Floats
from wordplus.scoring.scoreboard import Scoreboard, Tables
from wordplus.static.model import SIF_SMOOTHING, Model
from wordplus.storage.provenance import optional


def _standardised(scores: Floats) -> Floats:
    return np.asarray((scores - scores.mean(axis=1, keepdims=True)) / scores.std(axis=1, keepdims=True).clip(1e-9))


def compare_rankings(model: Model, queries: Sequence[str], documents: Sequence[str], gains: Floats) -> Tables:
    """BM25, the dual-embedding score of Mitra et al. (2016) with each pair of views, and the two added."""
    rankings = {"BM25": retrieval.bm25(queries, documents)}
    target, context, summed = (model.view(view) for view in ["target", "context", "sum"])
    sides = {
        "target·target": (target, target),
        "target·context": (target, context),
        "sum·sum": (summed, summed),
        "centred target·context": (target.centred(), context.centred()),
    }
    for name, spaces in sides.items():
        rankings[name] = retrieval.dual_embedding(queries, documents, *spaces)
        rankings[f"BM25 + {name}"] = _standardised(rankings["BM25"]) + _standardised(rankings[name])
    board = Scoreboard()
    for name, ranking in rankings.items():
        board.put(name, retrieval.ndcg(ranking, gains))
    return board.tables([*((name, "BM25") for name in list(rankings)[1:]), ("target·context", "target·target")])


def sif_weights(model: Model) -> pd.Series:
    """Arora et al. (2017): a / (a + p) for a word of frequency p."""
    if model.counts is None:
        raise InputError("This model holds no word counts, so its words cannot be weighted by frequency.")
    return pd.Series(SIF_SMOOTHING / (SIF_SMOOTHING + model.counts / model.counts.sum()), model.words)


def compare_weighting(model: Model, benchmark: str = "stsb") -> Tables:
    board, weights = Scoreboard([benchmark]), sif_weights(model).to_numpy()
    for view in ["target", "centred target", "sum"]:
        space = model.view(view)
        board.add(view, space)
        board.add(f"{view} + SIF", space.with_vectors(space.vectors * weights[:, None]))
    return board.tables([("sum + SIF", rival) for rival in ["sum", "target + SIF", "centred target + SIF"]])


def downstream_tables(model: Model) -> dict[str, pd.DataFrame]:
    """Search on the Cranfield collection and sentences of the STS Benchmark, under the names that a run gives them."""
    search = Scoreboard().tables([])
    with optional("cranfield"):
        search = compare_rankings(model, *retrieval.read_cranfield())
    sentences = compare_weighting(model)
    contrasts = pd.concat([search.contrasts, sentences.contrasts])
    return {"scores": search.scores, "weighting": sentences.scores, "contrasts": contrasts}
