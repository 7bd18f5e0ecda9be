"""Choosing a system's signals and weights on development data."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from wordplus.contextual import signals
from wordplus.contextual.contexts import parse
from wordplus.contextual.standardising import Standardiser
from wordplus.contextual.transformer import Transformer
from wordplus.scoring.development import read_development
from wordplus.scoring.results import Result

_PENALTY_PER_ROW = 0.05


def development_rows(sets: Iterable[str], size: int) -> pd.DataFrame:
    return pd.concat([read_development(name, size) for name in sets], ignore_index=True)


def measure_signals(data: pd.DataFrame, sources: Sequence[str], precision: str = "auto") -> pd.DataFrame:
    """A column for each signal of these sources, and a row for each of the data's."""

    def standardiser(source: str) -> Standardiser:
        return Standardiser.fit(Transformer(signals.MODELS[source], precision=precision), "en")

    names = [name for name in signals.NAMES if signals.source_of(name) in sources]
    return signals.measure(names, [parse(text) for text in data["context"]], standardiser, precision)


class _Regression:
    """One regression over all sets: each is centred by itself, and its labels are scaled to spread 1."""

    def __init__(self, data: pd.DataFrame, measured: pd.DataFrame) -> None:
        from sklearn.linear_model import Ridge

        self.data, self.measured, self.rated = data, measured, data["set"] == data["set"].iloc[0]
        self.x = (measured - measured.groupby(data["set"]).transform("mean")).fillna(0)
        # WiC's two words are the same, so a signal that ignores the context says nothing there.
        context_free = [name for name in measured if signals.source_of(name) not in signals.MODELS]
        self.x.loc[data["set"] == "wic", context_free] = 0
        self.spread = self.x[self.rated].std().clip(lower=1e-6)
        self.y = data.groupby("set")["gold"].transform(lambda gold: (gold - gold.mean()) / gold.std())
        self.ridge = Ridge(alpha=_PENALTY_PER_ROW * len(data), positive=True)

    def results(self, predicted: Any) -> list[Result]:
        items = self.data.assign(predicted=predicted, scored=True, group=pd.factorize(self.data["group"])[0])
        return [Result(name, "Pearson", rows) for name, rows in items.groupby("set", sort=False)]

    def out_of_fold(self, chosen: list[str]) -> list[Result]:
        from sklearn.model_selection import GroupKFold, cross_val_predict

        scaled = (self.x / self.spread)[chosen]
        return self.results(cross_val_predict(self.ridge, scaled, self.y, groups=self.data["group"], cv=GroupKFold(5)))

    def search(self, candidates: list[str], most_signals: int, least_gain: float) -> list[str]:
        chosen, reached = list[str](), -1.0
        while len(chosen) < min(most_signals, len(candidates)):
            remaining = [name for name in candidates if name not in chosen]
            trials = {name: np.mean([one.score for one in self.out_of_fold([*chosen, name])]) for name in remaining}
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


def score_signals(data: pd.DataFrame, measured: pd.DataFrame) -> pd.DataFrame:
    """Each signal alone, on each set."""
    regression = _Regression(data, measured)
    return pd.DataFrame(
        {"signal": name, "set": result.benchmark} | result.row()
        for name in measured
        for result in regression.results(regression.x[name])
    )


def search_recipes(
    data: pd.DataFrame, measured: pd.DataFrame, most_signals: int = 6, least_gain: float = 0.002
) -> tuple[dict[str, dict[str, Any]], pd.DataFrame]:
    """The recipes that a greedy search finds, and its out-of-fold scores after each step."""
    regression, names = _Regression(data, measured), list(measured)
    allowed = {
        "english": names,
        "multilingual": [name for name in names if signals.source_of(name) in signals.MULTILINGUAL],
        "light": [name for name in names if signals.source_of(name) == "mBERT" and signals.SUBSTITUTES not in name],
    }
    recipes, steps = {}, []
    for recipe, candidates in allowed.items():
        if chosen := regression.search(candidates, most_signals, least_gain):
            recipes[recipe] = regression.recipe(chosen)
        for k, name in enumerate(chosen, 1):
            about = {
                "recipe": recipe,
                "signals": k,
                "added": name,
                "weight": round(recipes[recipe]["weights"][name], 1),
            }
            steps += [about | {"set": one.benchmark} | one.row() for one in regression.out_of_fold(chosen[:k])]
    return recipes, pd.DataFrame(steps)
