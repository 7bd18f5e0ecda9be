"""Someone's own encoders on their own pairs or usages: layers and weights chosen on other rows, and paired tests."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import nnls

from wordplus.contextual import catalogue, systems, usages
from wordplus.contextual.projection import Projected
from wordplus.contextual.signals import cosines_by_layer
from wordplus.contextual.standardising import Standardiser
from wordplus.contextual.transformer import Transformer
from wordplus.contextual.usage_systems import OneLayer, cosines_between, encode_once
from wordplus.errors import InputError, require_choice
from wordplus.experiments.in_context import open_pairs
from wordplus.scoring import usage_scores
from wordplus.scoring.context_scores import pair_groups, score_pairs, unscorable
from wordplus.scoring.metrics import Floats
from wordplus.scoring.results import Result, compare
from wordplus.scoring.scoreboard import Tables, sides
from wordplus.storage import provenance, table_columns
from wordplus.storage.downloads import LANGUAGES

Cosines = dict[str, dict[str, Floats]]  # by model and form, each (layers, values)
ENSEMBLE = "your ensemble"


class Usages:
    """One value to predict for each row."""

    ours = "usage"

    def __init__(self, table: pd.DataFrame) -> None:
        if not {"score", "label"} & set(table):
            raise InputError("Choosing a layer needs scores or labels, and these usages have neither.")
        self.table, self.gold = table, table["score" if "score" in table else "label"].to_numpy(float)
        self.folds = usage_scores.folds(table)

    def cosines(self, encoder: Transformer, standardise: Standardiser) -> dict[str, Floats]:
        raw, rows = encode_once(encoder, usages.contexts_of(self.table))
        forms = {"raw": raw, "standardised": standardise(raw)}
        return {form: np.array([cosines_between(layer, rows) for layer in states]) for form, states in forms.items()}

    def predict(self, name: str, language: str, precision: str) -> tuple[Floats, str]:
        require_choice("system for usages", name, ["baseline", "usage"])
        system = OneLayer(Transformer(precision="float32")) if name == "baseline" else Projected(language, precision)
        return system.predict(self.table).to_numpy(), system.note

    def results(self, values: Floats) -> dict[str, Result]:
        result = usage_scores.score_usages(values, self.table)
        return {result.metric: result}


class Pairs:
    """One value for each first context, and then one for each second."""

    ours = "pair"

    def __init__(self, table: pd.DataFrame) -> None:
        if "sim1" not in table:
            raise InputError("Choosing a layer needs ratings, and these pairs have no columns sim1 and sim2.")
        self.table, self.gold = table, np.concatenate([table["sim1"], table["sim2"]])
        self.folds = np.tile(usage_scores.folds_of(pair_groups(table)), 2)

    def cosines(self, encoder: Transformer, standardise: Standardiser) -> dict[str, Floats]:
        raw = encoder.by_layer(systems.contexts_of(self.table))
        return {"raw": cosines_by_layer(raw), "standardised": cosines_by_layer(standardise(raw))}

    def predict(self, name: str, language: str, precision: str) -> tuple[Floats, str]:
        system = catalogue.pair_system(name, language, stand_ins=True, precision=precision)
        return system.predict(self.table)[["sim_context1", "sim_context2"]].to_numpy().T.ravel(), system.note

    def results(self, values: Floats) -> dict[str, Result]:
        both = score_pairs(systems.as_predictions(values), self.table).values()
        return {result.benchmark: result for result in both if result.benchmark not in unscorable(self.table)}


Task = Usages | Pairs


def open_task(usage_source: str, pair_source: str | None, language: str, encoding: str = "utf-8") -> Task:
    """The pairs if there are any, or else the usages."""
    if pair_source:
        return Pairs(open_pairs(pair_source, language, encoding))
    table = usages.read_usages(usage_source, encoding=encoding)
    reading = f": {table_columns.describe(table.attrs['reading'])}" if "reading" in table.attrs else ""
    provenance.tell(f"Read {len(table):,} pairs of usages of {table['word'].nunique():,} words{reading}.")
    return Usages(table)


def measure(task: Task, encoders: Iterable[str], language: str, precision: str = "auto") -> Cosines:
    if language not in LANGUAGES:
        provenance.tell(
            f"Caveat: wordplus has no reference text in {language!r}, so vectors are standardised on English, "
            "Croatian, Slovenian and Finnish sentences."
        )
    loaded = {name: Transformer(name, precision=precision) for name in encoders}
    names = [encoder.name for encoder in loaded.values()]
    return {
        encoder.name if names.count(encoder.name) == 1 else given: task.cosines(
            encoder, Standardiser.fit(encoder, language)
        )
        for given, encoder in loaded.items()
    }


def layer_scores(task: Task, cosines: Cosines) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": model, "form": form, "layer": layer, "subtask": measure} | result.row()
        for model, forms in cosines.items()
        for form, layers in forms.items()
        for layer, values in enumerate(layers)
        for measure, result in task.results(values).items()
    )


class Choice(NamedTuple):
    """A model's standardised layer, the mean and spread of its cosines, and its share of the ensemble."""

    model: str
    layer: int
    mean: float
    spread: float
    weight: float


def choose(cosines: Cosines, gold: Floats, rows: NDArray[np.bool_]) -> list[Choice]:
    """The layers that correlate best with the gold, and weights that are not negative.

    They come from those of these rows that every model can read.
    """
    for model, forms in cosines.items():
        rows = rows & ~np.isnan(forms["standardised"][0])
        if rows.sum() < 2:
            raise InputError(f"{model} cannot read enough of the targets to choose a layer on the same rows for all.")
    centred, picked, columns = gold[rows] - gold[rows].mean(), [], []
    for model, forms in cosines.items():
        layers = forms["standardised"][:, rows]
        means, spreads = layers.mean(axis=1), layers.std(axis=1).clip(1e-6)
        scaled = (layers - means[:, None]) / spreads[:, None]
        layer = int(np.argmax(scaled @ centred))
        picked.append((model, layer, means[layer], spreads[layer]))
        columns.append(scaled[layer])
    weights = nnls(np.transpose(columns), centred)[0]
    shares = weights / weights.sum() if weights.any() else np.full(len(weights), 1 / len(weights))
    return [Choice(*one, share) for one, share in zip(picked, shares, strict=True)]


def held_out(task: Task, cosines: Cosines) -> dict[str, Floats]:
    """Each fold's values, from the choices that the other folds make. Scaling lets different layers' values mix."""
    if len(set(task.folds)) < usage_scores.FOLDS:
        raise InputError(f"Choosing on other rows takes {usage_scores.FOLDS} folds, so it needs that many items.")
    values = {name: np.zeros(len(task.gold)) for name in [*cosines, ENSEMBLE]}
    for fold in np.unique(task.folds):
        own = task.folds == fold
        for model, layer, mean, spread, weight in choose(cosines, task.gold, ~own):
            values[model][own] = (cosines[model]["standardised"][layer, own] - mean) / spread
            if weight:  # a model without weight costs the ensemble no rows
                values[ENSEMBLE][own] += weight * values[model][own]
    return values if len(cosines) > 1 else {name: values[name] for name in cosines}


def final_choice(task: Task, cosines: Cosines) -> pd.DataFrame:
    """What all the rows choose, for use on new data."""
    return pd.DataFrame(choose(cosines, task.gold, np.ones(len(task.gold), bool)))


def rivals(task: Task, names: Iterable[str], language: str, precision: str = "auto") -> dict[str, Floats]:
    """The values of the baseline and of each named system that can be had. "ours" names whichever suits the task."""
    values = {}
    for name in dict.fromkeys(["baseline", *(task.ours if name == "ours" else name for name in names)]):
        with provenance.optional(f"{name} ({language})"):
            values[name], note = task.predict(name, language, precision)
            if note:
                provenance.tell(f"Caveat for {name}: {note}.")
    return values


def compare_with_rivals(task: Task, own: Mapping[str, Floats], others: Mapping[str, Floats]) -> Tables:
    results = {name: task.results(values) for name, values in {**own, **others}.items()}
    scores = [
        {"system": name, "subtask": measure} | result.row()
        for name, measures in results.items()
        for measure, result in measures.items()
    ]
    contrasts = [
        sides(name, rival) | {"subtask": measure} | compare(result, results[rival][measure]).row()
        for name in own
        for rival in others
        for measure, result in results[name].items()
    ]
    return Tables(pd.DataFrame(scores), pd.DataFrame(contrasts))


def in_words(contrasts: pd.DataFrame) -> list[str]:
    """For the ensemble, or for the one model if there is only one."""
    sentences = []
    for row in contrasts[contrasts["first"] == contrasts["first"].iloc[-1]].itertuples():
        if not row.n:
            sentences.append(f"No item of {row.subtask} was scored by both {row.first} and the system {row.second!r}.")
            continue
        verdict = "beats" if row.low > 0 else "loses to" if row.high < 0 else "cannot be told apart from"
        interval = row.caveat or f"95% interval {row.low:+.3f} to {row.high:+.3f}"
        sentences.append(
            "With layers chosen on some rows and scored on others, "
            f"{row.first} {verdict} the system {row.second!r} on {row.subtask}: "
            f"{row.difference:+.3f} ({interval}; n = {row.n:,} of {row.total:,})."
        )
    return sentences
