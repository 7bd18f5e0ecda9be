"""The views with and without subwords, in any language."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from wordplus.experiments import mirror
from wordplus.scoring.scoreboard import CANDIDATES, Scoreboard, Tables
from wordplus.scoring.stability import stability
from wordplus.static.model import Model
from wordplus.text import token_ids
from wordplus.text.corpus import Corpus

# fastText's defaults for skip-gram, apart from its epochs.
FASTTEXT_SETTINGS = {
    "preset": "paper", "dim": 100, "window": 5, "sample": 1e-4, "learning_rate": 0.05, "noise_exponent": 0.5,
    "schedule": "linear",
}  # fmt: skip
VIEWS = ("target", "centred target", "sum", "centred sum", "centred concat")
_CONTRASTS = [
    ("sum", "target"),
    *((name, mirror.BASE) for name in ("centred sum", "centred concat", "positive half", "two seeds")),
    ("centred concat", "centred sum"),
]


def word_forms(corpus: Corpus, min_count: int = 5) -> pd.DataFrame:
    """How many different word forms a corpus has, and how much of its text is in forms too rare to get a row."""
    counts = token_ids.encode(corpus).counts
    rare = counts[counts < min_count].sum() / counts.sum()
    return pd.DataFrame([{"tokens": counts.sum(), "forms": np.count_nonzero(counts), "text in rare forms": rare}])


def compare_kinds(kinds: Mapping[str, Sequence[Model]], benchmarks: Iterable[str]) -> Tables:
    """Each kind of model has one per seed, all with one word list. Rows are named as "subwords: centred sum".

    Everything is scored on the items that every kind could score; `own_n` shows how many more subwords reach.
    """
    first, *later = kinds
    board = Scoreboard(benchmarks, kinds[first][0].words[:CANDIDATES], parts=True)
    for kind, models in kinds.items():
        for view in VIEWS:
            spaces = [model.view(view) for model in models]
            for space in spaces:
                board.add(f"{kind}: {view}", space)
            for space, following in pairwise(spaces):
                board.put(f"{kind}: {view}", stability(space, following))
        for model, other_seed in zip(models, [*models[1:], models[0]], strict=True):
            for name, space in mirror.controls(model, other_seed if len(models) > 1 else None):
                board.add(f"{kind}: {name}", space)
    within = [(f"{kind}: {one}", f"{kind}: {other}") for kind in kinds for one, other in _CONTRASTS]
    return board.tables(within + [(f"{kind}: {view}", f"{first}: {view}") for kind in later for view in VIEWS])
