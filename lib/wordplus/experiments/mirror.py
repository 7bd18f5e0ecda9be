"""How nearly the context matrix is a reflection of the target matrix."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wordplus.static.model import Model
from wordplus.static.reflection import FREQUENT_WORDS, directions
from wordplus.static.space import Matrix, cosine


def _share_within(vectors: Matrix, axes: Matrix) -> float:
    """How much of the vectors' squared length lies along some axes of length 1, at right angles to each other."""
    return float(np.square(vectors @ axes.T, dtype=float).sum() / np.square(vectors, dtype=float).sum())


def _shape(target: Matrix, context: Matrix) -> dict[str, float]:
    _, vectors, negative, positive = directions(target, context)
    mean = target.mean(axis=0)
    target = target - mean  # or the means alone would decide every share
    context = context - context.mean(axis=0)
    reflected = target - 2 * target @ negative.T @ negative
    return {
        "n": len(target),
        "negative directions": len(negative) / len(vectors),
        "sum in positive": _share_within(target + context, positive),
        "difference in negative": _share_within(target - context, negative),
        "target in negative": _share_within(target, negative),
        "cosine to reflection": float(np.nanmean(cosine(reflected, context))),
        "cosine of first to mean": float(abs(cosine(vectors[0], mean))),
    }


def shapes(models: Sequence[Model]) -> pd.DataFrame:
    """How well each model fits the picture, beside the same model with its context rows shuffled.

    The positive directions are by construction those where the sum outweighs the difference, so even unrelated
    matrices give shares above a half. The shuffled rows show by how much.
    """
    rows = []
    for model in models:
        frequent = model.head(FREQUENT_WORDS)
        shuffled = np.random.default_rng(0).permutation(frequent.context)
        for name, context in [("trained", frequent.context), ("shuffled", shuffled)]:
            rows.append({"seed": model.recipe.get("seed"), "context rows": name} | _shape(frequent.target, context))
    return pd.DataFrame(rows)
