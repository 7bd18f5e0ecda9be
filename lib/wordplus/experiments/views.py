"""A model's views side by side: their neighbours, and their scores over seeds."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from wordplus.scoring.evaluation import shared_vocabulary
from wordplus.scoring.scoreboard import Scoreboard
from wordplus.static.model import Model
from wordplus.static.space import as_words

_CONTROLS = [
    ("sum", "centred target"),
    ("sum", "concat"),
    ("sum", "context"),
    ("sum-pc", "sum"),
    ("sum-pc", "target-pc"),
    ("sum", "centred concat"),
    ("centred sum", "centred target"),
    ("centred concat", "centred target"),
    ("sum", "other sum"),
    ("target", "other sum"),
]


class ViewTables(NamedTuple):
    scores: pd.DataFrame
    contrasts: pd.DataFrame
    board: Scoreboard  # which holds every item's result


def describe_models(models: Iterable[Model]) -> pd.DataFrame:
    """Each model's settings, and the size of its vocabulary."""
    return pd.DataFrame(model.recipe | {"words": len(model.words)} for model in models)


def neighbour_lists(model: Model, words: Iterable[str], views: Sequence[str], k: int = 6) -> pd.DataFrame:
    """Each word's k nearest words in each view."""
    spaces = {view: model.view(view) for view in views}
    rows = []
    for word in as_words(words):
        for view, space in spaces.items():
            rows.append((word, view, ", ".join(space.neighbours(word, k).index)))
    return pd.DataFrame(rows, columns=["word", "view", "nearest"])


def compare_views(
    models: Sequence[Model],
    benchmarks: Iterable[str],
    views: Sequence[str],
    alphas: Sequence[float] = (),
    others: Sequence[Model] = (),
) -> ViewTables:
    """Each view and mix of `models`, one per seed, against their target vectors and against the `others`."""
    views = as_words(views)
    own_views = dict.fromkeys(["target", "sum", *views])
    other_views = [view for view in ["target", "sum", "target-pc", "sum-pc"] if view in own_views]
    mixes = {f"mix {alpha:g}": alpha for alpha in alphas}
    candidates = shared_vocabulary(models[0].words, [other.view("target") for other in others[:1]])
    board = Scoreboard(benchmarks, candidates, parts=True)
    for model in models:
        for view in own_views:
            board.add(view, model.view(view))
        for name, alpha in mixes.items():
            board.add(name, model.mix(alpha))
    for other in others:
        for view in other_views:
            board.add(f"other {view}", other.view(view))
    pairs = [(view, "target") for view in [*own_views, *mixes] if view != "target"] + _CONTROLS
    pairs += [(view, "other target") for view in views] + [("sum-pc", "other sum-pc")]
    return ViewTables(*board.tables(pairs), board)
