"""A score with its items and interval, and the paired comparison of two."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from wordplus.errors import InputError
from wordplus.scoring.metrics import METRICS, Floats

RESAMPLES = 1000
_WEIGHTS_AT_ONCE = 1 << 19


def _resampled_weights(items: pd.DataFrame) -> Iterator[Floats]:
    """Bootstrap weights for the items, a few resamples at a time, always from the same seed.

    Whole groups (word pairs) are resampled, within each category. An analogy is built from two
    pairs, `group` and `group2`, and counts as often as the product of their draws.
    """
    columns = [column for column in ("group", "group2") if column in items]
    groups, first, positions = np.unique(items[columns].to_numpy(), return_index=True, return_inverse=True)
    positions = positions.reshape(len(items), len(columns))
    strata = pd.factorize(items["category"])[0][first // len(columns)] if "category" in items else np.zeros(len(groups))
    sizes = dict(zip(*np.unique(strata, return_counts=True), strict=True))
    strata = np.where([sizes[stratum] < 5 for stratum in strata], -1, strata)  # too small to show its own spread
    random, draws = np.random.RandomState(0), np.empty((RESAMPLES, len(groups)), np.float32)
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        draws[:, members] = random.multinomial(len(members), np.full(len(members), 1 / len(members)), RESAMPLES)
    step = max(1, _WEIGHTS_AT_ONCE // len(items))
    for start in range(0, RESAMPLES, step):
        batch = draws[start : start + step].astype(float)
        weights = batch.take(positions[:, 0], axis=1)
        yield weights * batch.take(positions[:, 1], axis=1) if len(columns) == 2 else weights


def _scores(metric: str, items: pd.DataFrame, weights: Floats) -> Floats:
    with np.errstate(invalid="ignore", divide="ignore"):
        return METRICS[metric](items, weights)


@dataclass(frozen=True, eq=False)
class Result:
    """`items` has one row for each of the benchmark's items; `scored` marks those that could be scored."""

    benchmark: str
    metric: str
    items: pd.DataFrame

    @cached_property
    def _scored(self) -> pd.DataFrame:
        return self.items[self.items["scored"]]

    @property
    def n(self) -> int:
        return len(self._scored)

    @property
    def total(self) -> int:
        return len(self.items)

    @property
    def coverage(self) -> float:
        return self.n / self.total

    @cached_property
    def score(self) -> float:
        return float(_scores(self.metric, self._scored, np.ones((1, self.n)))[0]) if self.n else np.nan

    @cached_property
    def _resampled(self) -> Floats:
        """Results on the same items get the same resamples, which is what pairs them."""
        return np.hstack([_scores(self.metric, self._scored, weights) for weights in _resampled_weights(self._scored)])

    @cached_property
    def interval(self) -> tuple[float, float]:
        """95% percentile bootstrap, over whole word pairs."""
        if np.isnan(self.score):
            return np.nan, np.nan
        low, high = np.nanpercentile(self._resampled, [2.5, 97.5])
        return float(low), float(high)

    def only(self, scored: NDArray[np.bool_]) -> Result:
        is_same = np.array_equal(scored, self.items["scored"])
        return self if is_same else Result(self.benchmark, self.metric, self.items.assign(scored=scored))

    def where(self, rows: Any) -> Result:
        """The result on some of the items, chosen by a boolean mask."""
        return Result(self.benchmark, self.metric, self.items[rows])

    def unknown_as_wrong(self) -> Result:
        """Accuracy over every item, with those that could not be scored counted wrong."""
        if self.metric != "accuracy":
            raise InputError(
                f"{self.benchmark} is scored by {self.metric}, where an unknown word is not right or wrong."
            )
        return Result(self.benchmark, self.metric, self.items.assign(scored=True))

    def by_category(self) -> pd.DataFrame:
        if "category" not in self.items:
            raise InputError(f"{self.benchmark} has no categories.")
        names = self.items["category"].unique()
        return pd.DataFrame({"category": name} | self.where(self.items["category"] == name).row() for name in names)

    def row(self) -> dict[str, Any]:
        return {
            "score": self.score,
            "low": self.interval[0],
            "high": self.interval[1],
            "n": self.n,
            "total": self.total,
        }

    def __repr__(self) -> str:
        low, high = self.interval
        score = f"{self.score:.3f} [{low:.3f}, {high:.3f}]"
        return f"{self.benchmark}: {self.metric} {score}, n = {self.n:,} of {self.total:,}"


@dataclass(frozen=True)
class Comparison:
    """A mean difference, its standard error over items and seeds, and the degrees of freedom of that error."""

    difference: float
    error: float
    df: float
    n: int
    total: int
    seeds: int

    def interval_at(self, level: float) -> tuple[float, float]:
        margin = float(stdtrit(self.df, (1 + level) / 2)) * self.error
        return self.difference - margin, self.difference + margin

    @property
    def interval(self) -> tuple[float, float]:
        return self.interval_at(0.95)

    @property
    def p(self) -> float:
        """Two-sided."""
        if self.error == 0:
            return float(self.difference == 0)
        return float(2 * stdtr(self.df, -abs(self.difference) / self.error))

    def row(self) -> dict[str, Any]:
        low, high = self.interval
        return {"difference": self.difference, "low": low, "high": high, "p": self.p} | asdict(self)

    def __repr__(self) -> str:
        low, high = self.interval
        p = "p < 0.001" if self.p < 0.001 else f"p = {self.p:.3f}"
        return f"{self.difference:+.3f} [{low:+.3f}, {high:+.3f}], {p}, n = {self.n:,} of {self.total:,}"


Runs = Result | Sequence[Result]


def as_list(runs: Runs) -> list[Result]:
    return [runs] if isinstance(runs, Result) else list(runs)


def contrast(terms: Sequence[tuple[float, Runs]]) -> Comparison:
    """A weighted sum of scores, on the items that every run could score.

    Items are resampled once for all runs, which pairs them. Lists of runs are paired by position, and
    their spread adds to the error, with Welch–Satterthwaite degrees of freedom.
    """
    sides = [(weight, as_list(runs)) for weight, runs in terms]
    lengths = sorted({len(runs) for _, runs in sides})
    if lengths[0] == 0 or len(set(lengths) - {1}) > 1:
        raise InputError(
            f"Lists of seeds are paired by position, but these hold {lengths[0]} and {lengths[-1]} results."
        )
    first, *others = everything = [result for _, runs in sides for result in runs]
    identity = [column for column in ("group", "group2", "gold") if column in first.items]
    for other in others:
        if other.metric != first.metric or not other.items.reindex(columns=identity).equals(first.items[identity]):
            raise InputError(f"Cannot compare results on different items: {first.benchmark} and {other.benchmark}.")
    shared = np.logical_and.reduce([result.items["scored"].to_numpy() for result in everything])
    sides = [(weight, [result.only(shared) for result in runs]) for weight, runs in sides]
    observed = np.asarray(sum(weight * np.array([result.score for result in runs]) for weight, runs in sides))
    seeds, n, items = lengths[-1], int(shared.sum()), first.items[shared]
    if np.isnan(observed).any():
        return Comparison(np.nan, np.nan, np.nan, n, first.total, seeds)
    resampled = sum(weight * np.mean([result._resampled for result in runs], axis=0) for weight, runs in sides)
    item_variance = np.nanvar(resampled, ddof=1)
    seed_variance = observed.var(ddof=1) / seeds if seeds > 1 else 0
    variance, item_df = item_variance + seed_variance, max(items["group"].nunique() - 1, 1)
    spread = item_variance**2 / item_df + seed_variance**2 / max(seeds - 1, 1)
    df = variance**2 / spread if spread else item_df
    return Comparison(float(observed.mean()), float(np.sqrt(variance)), float(df), n, first.total, seeds)


def compare(result: Runs, other: Runs) -> Comparison:
    """`result` minus `other`, paired on the items that both could score. Either may be a list, one per seed."""
    return contrast([(1, result), (-1, other)])


def summarise(runs: Runs) -> dict[str, Any]:
    """One table row: a result, or the mean over seeds with an interval over both seeds and items."""
    results = as_list(runs)
    if len(results) == 1:
        return results[0].row() | {"seeds": 1}
    mean = contrast([(1, results)])
    low, high = mean.interval
    return {"score": mean.difference, "low": low, "high": high, "n": mean.n, "total": mean.total, "seeds": mean.seeds}
