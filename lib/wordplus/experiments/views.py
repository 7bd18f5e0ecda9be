"""A model's views side by side: their neighbours, and their scores over seeds."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from wordplus.errors import InputError
from wordplus.scoring.benchmark_files import Benchmark
from wordplus.scoring.scoreboard import Scoreboard
from wordplus.static.model import VIEWS, Model, View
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
    ("aligned sum", "centred target"),
    ("aligned sum", "centred sum"),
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
    models: Model | Sequence[Model],
    benchmarks: Iterable[str | Benchmark],
    views: Iterable[View] | Mapping[str, View] = (),
) -> ViewTables:
    """The scores of some views of `models`, one per seed, and their paired differences from the target vectors.

    A view is whatever `Model.view` takes, and a mapping gives each a name. One of your own is also set against the
    centred target vectors and the sum.
    """
    models = as_words(models)
    if not models or not all(isinstance(model, Model) for model in models):
        raise InputError("compare_views takes a model, or a list with one for each seed. For a space, use wp.evaluate.")
    if not isinstance(views, Mapping):
        given = as_words(views)
        views = {getattr(view, "__name__", str(view)): view for view in given}
        if len(views) < len(set(given)):
            raise InputError("Two of the functions have one name. Name the views, as in {'mine': function}.")
    new = [name for name, view in views.items() if name not in VIEWS]
    if any(name in VIEWS and name != view for name, view in views.items()):
        raise InputError(f"A view of your own needs a name of its own. These are taken: {', '.join(VIEWS)}.")
    own_views: dict[str, View] = {"target": "target", "sum": "sum", **views}
    if new:
        own_views["centred target"] = "centred target"
    board = Scoreboard(benchmarks, models[0].words[:30_000], parts=True)
    for model in models:
        for name, view in own_views.items():
            board.add(name, model.view(view))
    pairs = [(name, "target") for name in own_views if name != "target"] + _CONTROLS
    pairs += [(name, control) for name in new for control in ("centred target", "sum")]
    return ViewTables(*board.tables(pairs), board)
