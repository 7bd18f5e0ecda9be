"""A score with its items and interval, and the paired comparison of two."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from wordplus.errors import InputError
from wordplus.scoring import uncertainty
from wordplus.scoring.metrics import METRICS, Floats

_FROM_ZERO = ("accuracy", "AUC", "nDCG@10", "overlap")  # the other metrics are correlations, from −1
IDENTITY = ("a", "b", "c", "d", "choices", "contexts", "gold", "group", "group2")  # columns that say which item it is


def unseen_note(count: float) -> str:
    """What follows an n. A published table may have no count, which reads as NaN."""
    return f", {count:,.0f} with unseen words" if count > 0 else ""


@dataclass(frozen=True, eq=False)
class Result:
    """`items` has one row for each of the benchmark's items; `scored` marks those that could be scored.

    `unseen` marks those that rest on a word which a subword model never saw, and built from its n-grams.
    """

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
    def _is_unseen(self) -> NDArray[np.bool_]:
        return np.asarray(self._scored.get("unseen", np.zeros(self.n)), bool)

    @property
    def unseen(self) -> int:
        """How many of the scored items rest on unseen words."""
        return int(self._is_unseen.sum())

    @property
    def coverage(self) -> float:
        return self.n / self.total

    def _scores(self, weights: Floats) -> Floats:
        with np.errstate(invalid="ignore", divide="ignore"):
            return METRICS[self.metric](self._scored, weights)

    @cached_property
    def score(self) -> float:
        return float(self._scores(np.ones((1, self.n)))[0]) if self.n else np.nan

    @cached_property
    def _resampled(self) -> Floats:
        """Results on the same items get the same resamples, which is what pairs them."""
        return np.hstack(list(map(self._scores, uncertainty.resampled_weights(self._scored))))

    @property
    def _correct(self) -> Floats:
        return np.asarray(self._scored["correct"], float)

    @cached_property
    def groups(self) -> float:
        """How many independent word pairs the scored items rest on."""
        return uncertainty.independent_groups(self._scored)

    @property
    def caveat(self) -> str:
        """Why there is no score or no interval. It is empty when there are both."""
        if np.isnan(self.score):
            return "no score: the ratings or the predictions do not vary" if self.n else "no score: no item was scored"
        return uncertainty.caveat(self.groups, self.items["unit"].iloc[0] if "unit" in self.items else "pair")

    @cached_property
    def interval(self) -> tuple[float, float]:
        """At 95%, with whole word pairs as the unit. NaN if there is a `caveat`."""
        if self.caveat:
            return np.nan, np.nan
        if self.metric == "accuracy":
            variance = uncertainty.variance_of_mean(self._scored, self._correct)
            return uncertainty.wilson_interval(self.score, variance, self.groups)
        return uncertainty.percentile_interval(self._resampled, self.groups)

    def only(self, scored: NDArray[np.bool_]) -> Result:
        is_same = np.array_equal(scored, self.items["scored"])
        return self if is_same else replace(self, items=self.items.assign(scored=scored))

    def where(self, rows: Any) -> Result:
        """The result on some of the items, chosen by a boolean mask."""
        return replace(self, items=self.items[rows])

    def unknown_as_wrong(self) -> Result:
        """Accuracy over every item, with those that could not be scored counted wrong."""
        if self.metric != "accuracy":
            raise InputError(
                f"{self.benchmark} is scored by {self.metric}, where an unknown word is not right or wrong."
            )
        return replace(self, items=self.items.assign(scored=True))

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
            "groups": round(self.groups),
            "caveat": self.caveat,
            "unseen": self.unseen,
        }

    def __repr__(self) -> str:
        low, high = self.interval
        interval = f"({self.caveat})" if self.caveat else f"[{low:.3f}, {high:.3f}]"
        score = "" if np.isnan(self.score) else f" {self.score:.3f}"
        size = f"n = {self.n:,} of {self.total:,}{unseen_note(self.unseen)}"
        return f"{self.benchmark}: {self.metric}{score} {interval}, {size}"


@dataclass(frozen=True)
class Comparison:
    """A mean difference, its standard error over items and seeds, and the degrees of freedom of that error."""

    difference: float
    error: float
    df: float
    n: int
    total: int
    seeds: int
    groups: float = np.nan
    caveat: str = ""  # why there is no interval or p, if there is none
    bounds: tuple[float, float] = (-np.inf, np.inf)  # what the metric allows
    unseen: int = 0  # of the n items, those that rest on unseen words in any run

    def interval_at(self, level: float) -> tuple[float, float]:
        margin = float(stdtrit(self.df, (1 + level) / 2)) * self.error
        low, high = np.clip([self.difference - margin, self.difference + margin], *self.bounds)
        return float(low), float(high)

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
        details = asdict(self)
        details["bound"] = details.pop("bounds")[1]
        return {"difference": self.difference, "low": low, "high": high, "p": self.p} | details

    def __repr__(self) -> str:
        low, high = self.interval
        size = f"n = {self.n:,} of {self.total:,}{unseen_note(self.unseen)}"
        if self.caveat:
            value = "" if np.isnan(self.difference) else f"{self.difference:+.3f} "
            return f"{value}({self.caveat}), {size}"
        p = "p < 0.001" if self.p < 0.001 else f"p = {self.p:.3f}"
        return f"{self.difference:+.3f} [{low:+.3f}, {high:+.3f}], {p}, {size}"


Runs = Result | Sequence[Result]


def as_list(runs: Runs) -> list[Result]:
    return [runs] if isinstance(runs, Result) else list(runs)


def scored_by_all(results: Iterable[Result]) -> NDArray[np.bool_]:
    return np.logical_and.reduce([result.items["scored"].to_numpy() for result in results])


def _are_the_same(items: pd.DataFrame, other: pd.DataFrame) -> bool:
    return items.filter(IDENTITY).reset_index(drop=True).equals(other.filter(IDENTITY).reset_index(drop=True))


def _item_variance(sides: list[tuple[float, list[Result]]]) -> float:
    first = sides[0][1][0]
    if first.metric == "accuracy":
        values = sum(weight * np.mean([run._correct for run in runs], axis=0) for weight, runs in sides)
        return uncertainty.variance_of_mean(first._scored, np.asarray(values))
    resampled = sum(weight * np.mean([run._resampled for run in runs], axis=0) for weight, runs in sides)
    return float(np.nanvar(resampled, ddof=1) * first.groups / (first.groups - 1))  # a bootstrap's falls short by this


def contrast(terms: Sequence[tuple[float, Runs]]) -> Comparison:
    """A weighted sum of scores, on the items that every run could score.

    Every run is taken on the same items, which pairs them. Lists of runs are paired by position, and
    their spread adds to the error, with Welch–Satterthwaite degrees of freedom.
    """
    sides = [(weight, as_list(runs)) for weight, runs in terms]
    lengths = sorted({len(runs) for _, runs in sides})
    if lengths[0] == 0 or len(set(lengths) - {1}) > 1:
        raise InputError(
            f"Lists of seeds are paired by position, but these hold {lengths[0]} and {lengths[-1]} results."
        )
    first, *others = everything = [result for _, runs in sides for result in runs]
    for other in others:
        if other.metric != first.metric or not _are_the_same(first.items, other.items):
            raise InputError(f"Cannot compare results on different items: {first.benchmark} and {other.benchmark}.")
    shared = scored_by_all(everything)
    sides = [(weight, [result.only(shared) for result in runs]) for weight, runs in sides]
    observed = np.asarray(sum(weight * np.array([result.score for result in runs]) for weight, runs in sides))
    runs_on_shared = [result for _, runs in sides for result in runs]
    seeds, groups = lengths[-1], runs_on_shared[0].groups
    sizes = int(shared.sum()), first.total, seeds, round(groups)
    unseen = int(np.any([result._is_unseen for result in runs_on_shared], axis=0).sum())
    if caveats := [result.caveat for result in runs_on_shared if result.caveat]:
        unscored = [caveat for caveat in caveats if caveat.startswith("no score")]  # worse than having no interval
        return Comparison(float(observed.mean()), np.nan, np.nan, *sizes, (unscored or caveats)[0], unseen=unseen)
    item_variance, item_df = _item_variance(sides), groups - 1
    seed_variance = observed.var(ddof=1) / seeds if seeds > 1 else 0
    variance = item_variance + seed_variance
    spread = item_variance**2 / item_df + seed_variance**2 / max(seeds - 1, 1)
    df = variance**2 / spread if spread else item_df
    ends = np.sort(np.outer([weight for weight, _ in sides], [0 if first.metric in _FROM_ZERO else -1, 1]))
    bounds = tuple(ends.sum(axis=0))
    return Comparison(float(observed.mean()), float(np.sqrt(variance)), float(df), *sizes, "", bounds, unseen)


def compare(result: Runs, other: Runs) -> Comparison:
    """`result` minus `other`, paired on the items that both could score. Either may be a list, one per seed."""
    return contrast([(1, result), (-1, other)])


def summarise(runs: Runs) -> dict[str, Any]:
    """One table row: a result, or the mean over seeds with an interval over both seeds and items."""
    results = as_list(runs)
    if len(results) == 1:
        return results[0].row() | {"seeds": 1}
    mean = contrast([(1, results)]).row()
    kept = ("low", "high", "n", "total", "groups", "caveat", "unseen", "seeds")
    return {"score": mean["difference"]} | {name: mean[name] for name in kept}
