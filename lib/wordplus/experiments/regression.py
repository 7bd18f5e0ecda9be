"""A greedy choice of signals, with weights that are not negative, for rows of `set`, `group` and `gold`."""

from typing import Any

import numpy as np
import pandas as pd

from wordplus.scoring.results import Result


class Regression:
    """One regression over all sets: each is centred by itself, and its labels are scaled to spread 1.

    With `first_counts_half`, the first set has as much say as all the others together.
    """

    def __init__(
        self, data: pd.DataFrame, measured: pd.DataFrame, penalty_per_row: float = 0.05, first_counts_half: bool = False
    ) -> None:
        from sklearn.linear_model import Ridge

        self.data, self.measured, self.rated = data, measured, data["set"] == data["set"].iloc[0]
        self.x = (measured - measured.groupby(data["set"]).transform("mean")).fillna(0)
        self.spread = self.x[self.rated].std().clip(lower=1e-6)
        self.y = data.groupby("set")["gold"].transform(lambda gold: (gold - gold.mean()) / gold.std())
        sizes = data.groupby("set", sort=False).size()
        self.shares, row_weights = pd.Series(1.0, sizes.index), pd.Series(1.0, data.index)
        if first_counts_half and len(sizes) > 1:
            self.shares.iloc[1:] = 1 / (len(sizes) - 1)
            row_weights = data["set"].map(self.shares * sizes.iloc[0] / sizes)
        # Scaling a centred row by the root of its weight gives weighted least squares.
        self.x, self.y = self.x.mul(row_weights**0.5, axis=0), self.y * row_weights**0.5
        self.ridge = Ridge(alpha=penalty_per_row * row_weights.sum(), positive=True)

    def results(self, predicted: Any) -> list[Result]:
        items = self.data.assign(predicted=predicted, scored=True, group=pd.factorize(self.data["group"])[0])
        return [Result(name, "Pearson", rows) for name, rows in items.groupby("set", sort=False)]

    def out_of_fold(self, chosen: list[str]) -> list[Result]:
        from sklearn.model_selection import GroupKFold, cross_val_predict

        scaled = (self.x / self.spread)[chosen]
        return self.results(cross_val_predict(self.ridge, scaled, self.y, groups=self.data["group"], cv=GroupKFold(5)))

    def mean_score(self, chosen: list[str]) -> float:
        return float(np.average([one.score for one in self.out_of_fold(chosen)], weights=self.shares))

    def search(self, candidates: list[str], most_signals: int, least_gain: float) -> list[str]:
        chosen, reached = list[str](), -1.0
        while len(chosen) < min(most_signals, len(candidates)):
            remaining = [name for name in candidates if name not in chosen]
            trials = {name: self.mean_score([*chosen, name]) for name in remaining}
            winner = pd.Series(trials).fillna(-1).idxmax()
            if chosen and trials[winner] < reached + least_gain:
                break
            chosen, reached = [*chosen, winner], float(trials[winner])
        return chosen

    def recipe(self, chosen: list[str]) -> dict[str, Any]:
        """The weights, with a last straight line onto the first set's scale."""
        weights = self.ridge.fit((self.x / self.spread)[chosen], self.y).coef_ / self.spread[chosen]
        slope, intercept = np.polyfit(self.x.loc[self.rated, chosen] @ weights, self.data.loc[self.rated, "gold"], 1)
        return {
            "intercept": round(intercept, 4),
            "weights": (slope * weights).round(4).to_dict(),
            "means": self.measured.loc[self.rated, chosen].mean().round(4).to_dict(),
        }
