"""Scores over weighted items. Each takes a (resamples, items) weight matrix and returns one score per row.

A row of ones gives the plain score, and a row of bootstrap counts gives a resample's.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Metric = Callable[[pd.DataFrame, Floats], Floats]


def _columns(items: pd.DataFrame) -> tuple[Floats, Floats]:
    return items["predicted"].to_numpy(float), items["gold"].to_numpy(float)


def _uncentred(x: Floats, y: Floats, weights: Floats) -> Floats:
    return (weights * x * y).sum(1) / np.sqrt((weights * x * x).sum(1) * (weights * y * y).sum(1))


def _centred(x: Floats, weights: Floats) -> Floats:
    shifted = x - x[..., :1]  # makes a constant column exactly zero, so that its correlation is undefined
    return shifted - (weights * shifted).sum(1, keepdims=True) / weights.sum(1, keepdims=True)


def _correlation(x: Floats, y: Floats, weights: Floats) -> Floats:
    return _uncentred(_centred(x, weights), _centred(y, weights), weights)


def _ranks(values: Floats, weights: Floats) -> Floats:
    """Mid-ranks, as if each item were repeated as often as its weight says."""
    order = np.argsort(values, kind="stable")
    _, level, sizes = np.unique(values, return_inverse=True, return_counts=True)
    mass = np.add.reduceat(weights[:, order], np.cumsum(sizes) - sizes, axis=1)
    return (mass.cumsum(1) - mass / 2)[:, level]


def mean(items: pd.DataFrame, weights: Floats, column: str = "value") -> Floats:
    return weights @ items[column].to_numpy(float) / weights.sum(1)


def pearson(items: pd.DataFrame, weights: Floats) -> Floats:
    return _correlation(*_columns(items), weights)


def spearman(items: pd.DataFrame, weights: Floats) -> Floats:
    predicted, gold = _columns(items)
    return _correlation(_ranks(predicted, weights), _ranks(gold, weights), weights)


def uncentred_pearson(items: pd.DataFrame, weights: Floats) -> Floats:
    return _uncentred(*_columns(items), weights)


def harmonic(items: pd.DataFrame, weights: Floats) -> Floats:
    """The harmonic mean of Pearson and Spearman; 0 where their signs differ, since it has a pole there."""
    linear, ranked = pearson(items, weights), spearman(items, weights)
    return np.where(linear * ranked <= 0, 0, 2 * linear * ranked / (linear + ranked))


def pearson_by_category(items: pd.DataFrame, weights: Floats) -> Floats:
    """STS 2013's score: Pearson within each set, averaged by the sets' sizes."""
    parts = items.groupby("category").indices.values()
    total = sum(pearson(items.iloc[rows], weights[:, rows]) * weights[:, rows].sum(1) for rows in parts)
    return total / weights.sum(1)


def spearman_by_category(items: pd.DataFrame, weights: Floats) -> Floats:
    """SemEval-2012 task 2's score: Spearman within each relation, averaged over the relations that have one."""
    parts = items.groupby("category").indices.values()
    scores = np.array([spearman(items.iloc[rows], weights[:, rows]) for rows in parts])
    return np.nansum(scores, axis=0) / np.isfinite(scores).sum(axis=0)


def auc(items: pd.DataFrame, weights: Floats) -> Floats:
    """The chance that an item with gold 1 is predicted above one with gold 0."""
    predicted, gold = _columns(items)
    positives, negatives = weights @ gold, weights @ (1 - gold)
    return ((weights * _ranks(predicted, weights)) @ gold - positives**2 / 2) / (positives * negatives)


METRICS: dict[str, Metric] = {
    "accuracy": partial(mean, column="correct"),
    "Pearson": pearson,
    "Spearman": spearman,
    "uncentred Pearson": uncentred_pearson,
    "harmonic mean": harmonic,
    "Pearson by set": pearson_by_category,
    "Spearman by relation": spearman_by_category,
    "AUC": auc,
    "nDCG@10": mean,
    "overlap": mean,
}
