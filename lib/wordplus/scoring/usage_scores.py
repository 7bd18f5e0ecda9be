"""Scores for one word in two sentences: Spearman for grades, and accuracy for same-or-different labels."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from wordplus.errors import InputError, require_choice
from wordplus.scoring.metrics import Floats
from wordplus.scoring.results import Result

FOLDS = 5


def best_threshold(predicted: Floats, labels: NDArray[np.bool_]) -> float:
    """The cut that gets most labels right, where a prediction above it means "same". It lies midway between two."""
    values, level = np.unique(predicted, return_inverse=True)
    cuts = np.r_[-np.inf, (values[1:] + values[:-1]) / 2, np.inf]
    # Raising the cut past a value wins its rows that differ, and loses those that are the same.
    right = np.r_[0, np.bincount(level, np.where(labels, -1, 1)).cumsum()]
    best = np.flatnonzero(right == right.max())
    return float(cuts[best[len(best) // 2]])


def folds(usages: pd.DataFrame) -> NDArray[np.int64]:
    """A fold for each row. A word's rows stay together, unless there are fewer words than folds."""
    words = _words(usages)
    return folds_of(words if len(set(words)) >= FOLDS else pd.factorize(_sentence_pairs(usages))[0])


def folds_of(groups: NDArray[np.int64]) -> NDArray[np.int64]:
    """Groups that are numbered from 0, dealt out in a fixed random order."""
    return np.random.RandomState(0).permutation(groups.max() + 1)[groups] % FOLDS


def _words(usages: pd.DataFrame) -> NDArray[np.int64]:
    return pd.factorize(usages["word"].str.lower())[0]


def _sentence_pairs(usages: pd.DataFrame) -> pd.Series:
    return pd.Series(map(frozenset, zip(usages["sentence1"], usages["sentence2"], strict=True)))


def _by_sentence(usages: pd.DataFrame) -> dict[str, NDArray[np.int64]]:
    """A sentence that is in only one pair varies with that pair, and is no unit of its own."""
    first, second = pd.factorize(pd.concat([usages["sentence1"], usages["sentence2"]]))[0].reshape(2, -1)
    is_shared = np.bincount(np.r_[first, second]) > 1
    group = np.where(is_shared[first] | ~is_shared[second], first, second)
    return {"group": group, "group2": np.where(is_shared[second], second, group)}


def _thresholds(items: pd.DataFrame, fold_of: NDArray[np.int64]) -> Floats:
    """For each row, the threshold that suits the other folds. NaN if too few of those have a prediction."""
    cuts = np.full(len(items), np.nan)
    for fold in np.unique(fold_of):
        others = items[fold_of != fold]
        if others["gold"].nunique() < 2:
            raise InputError("There are too few rows of each label to take a threshold from others. Give threshold=.")
        others = others[others["scored"]]
        if others["gold"].nunique() == 2:
            cuts[fold_of == fold] = best_threshold(others["predicted"].to_numpy(), others["gold"] > 0)
    return cuts


def score_usages(
    predictions: ArrayLike, usages: pd.DataFrame, threshold: float | None = None, unit: str | None = None
) -> Result:
    """Predictions are in the rows' order, and higher means closer in meaning.

    For labels, a prediction above `threshold` means "same". Without one, each fifth of the words gets the threshold
    that is best on the rest. The interval's `unit` is the "word", or the "sentence" if there is only one word.
    """
    gold = next((column for column in ("score", "label") if column in usages), None)
    if gold is None:
        raise InputError(
            "These usages have no column `score` or `label`, so there is nothing to score against. "
            "If the file has it under another name, read it with columns={'score': NAME}."
        )
    predicted = np.asarray(predictions, float)
    if predicted.shape != (len(usages),):
        raise InputError(f"There are {predicted.size} predictions for {len(usages)} usages.")
    words = _words(usages)
    if not unit:
        unit = "word" if len(set(words)) > 1 else "sentence"
    require_choice("unit", unit, ["word", "sentence"])
    identity = pd.util.hash_pandas_object(usages[["sentence1", "sentence2"]].astype(object), index=False).to_numpy()
    items = pd.DataFrame({"group": words} if unit == "word" else _by_sentence(usages)).assign(
        unit=unit,
        contexts=identity,
        predicted=predicted,
        gold=usages[gold].to_numpy(float),
        scored=~np.isnan(predicted),
    )
    if gold == "score":
        return Result("usages", "Spearman", items)
    cuts = _thresholds(items, folds(usages)) if threshold is None else threshold
    scored = items["scored"] & ~np.isnan(cuts)
    correct = scored & ((predicted > cuts) == (items["gold"] > 0))
    return Result("usages", "accuracy", items.assign(scored=scored, correct=correct))
