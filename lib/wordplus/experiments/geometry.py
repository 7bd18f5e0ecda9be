"""Where a model's vectors point, and what removing their first components does."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from wordplus.errors import InputError
from wordplus.scoring.results import Result
from wordplus.scoring.scoreboard import CANDIDATES, Scoreboard, Tables
from wordplus.static.model import Model
from wordplus.static.space import Space, cosine

_PROBED_WORDS = 2000
_COMPONENTS = 50


def _forms(model: Model) -> Iterator[tuple[dict[str, str], Space]]:
    for view in ["target", "context", "sum"]:
        space = model.view(view)
        yield {"view": view, "form": "raw"}, space
        yield {"view": view, "form": "centred"}, space.centred()


def first_components(model: Model) -> pd.DataFrame:
    """Each view's first component: its share of the length, its cosine to the mean, and how it follows frequency."""
    if model.counts is None:
        raise InputError("This model holds no word counts, so its components cannot be set against frequency.")
    means = {view: model.view(view).vectors.mean(axis=0, dtype=float) for view in ["target", "context", "sum"]}
    opposition = float(cosine(means["target"], means["context"]))
    spaced = np.unique(np.linspace(0, len(model.words) - 1, _PROBED_WORDS).astype(int))
    counts, rows = model.counts[spaced], []
    for labels, space in _forms(model):
        sizes, directions = space.components()
        along = space.vectors[spaced] @ directions[0]
        along = along * np.sign(np.corrcoef(along, np.log(counts))[0, 1])  # a component's sign is arbitrary
        items = pd.DataFrame({"predicted": along, "gold": counts, "group": spaced, "scored": True})
        shape = {
            "share": sizes[0] ** 2 / np.sum(sizes**2),
            "cosine to mean": abs(cosine(directions[0], means[labels["view"]])),
        }
        rows.append(labels | shape | Result("frequency", "Spearman", items).row() | {"means' cosine": opposition})
    return pd.DataFrame(rows)


def spectrum(model: Model) -> pd.DataFrame:
    """The share of each view's squared length that lies along each of its first components, as `score`."""
    rows = []
    for labels, space in _forms(model):
        squares = space.components()[0] ** 2
        shares = squares[:_COMPONENTS] / squares.sum()
        rows += [labels | {"component": k, "score": share} for k, share in enumerate(shares, 1)]
    return pd.DataFrame(rows)


def compare_removals(model: Model, benchmarks: Iterable[str], components: Sequence[int]) -> Tables:
    """The paper's removal, and centring followed by the removal of k components, each against the plain view."""
    board, changes = Scoreboard(benchmarks, model.words[:CANDIDATES], parts=True), []
    for view in ["target", "sum"]:
        space = model.view(view)
        board.add(view, space)
        altered = {f"{view}-pc": space.remove_pcs(1)}
        for k in (k for k in [0, *components] if k < model.target.shape[1]):
            altered[f"centred {view}, k={k}"] = space.remove_pcs(k, centre=True)
        for name, changed in altered.items():
            board.add(name, changed)
            changes.append((name, view))
    return board.tables(changes)
