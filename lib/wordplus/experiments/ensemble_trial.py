"""The contrasts that decide the JUSTMasters paper's claims, and what each part adds to one of our own systems."""

import warnings
from collections.abc import Iterator

import pandas as pd

from wordplus.contextual import signals
from wordplus.contextual.best import Recipe
from wordplus.contextual.contexts import CLEANINGS, clean
from wordplus.contextual.features import Features
from wordplus.contextual.systems import Ensemble, as_predictions, contexts_of
from wordplus.experiments.in_context import Run, scorable
from wordplus.scoring.context_scores import contrast_rows, score_rows
from wordplus.scoring.scoreboard import Tables, sides

_OTHER_WEIGHTS = [(1, 1), (2, 1), (1, 2)]


def _variants(whole: Ensemble, pairs: pd.DataFrame, language: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """The ensemble's predictions with one thing changed at a time."""
    models = [(weight, part) for weight, part in whole.parts if not isinstance(part, Features)]
    features = [part for _, part in whole.parts if isinstance(part, Features)]
    (_, first), (_, second) = models
    yield "first part", Ensemble([(1, first)]).predict(pairs)
    yield "second part", Ensemble([(1, second)]).predict(pairs)
    for one, other in _OTHER_WEIGHTS:
        reweighted = Ensemble([*((one, part) for part in [first, *features]), (other, second)])
        yield f"weights {one}:{other}", reweighted.predict(pairs)
    if features:
        yield "without features", Ensemble(models).predict(pairs)
    for kind in CLEANINGS if language == "en" else ():
        yield f"without {kind}", whole.predict(pairs[["context1", "context2"]].map(clean, kind=kind))


def claim_contrasts(
    runs: dict[str, Run], pairs: pd.DataFrame, language: str, stand_in: Ensemble | None = None
) -> pd.DataFrame:
    """For the paper's own ensemble if it was run, and for a two-part stand-in if one is given."""
    tested = {"stand-in": stand_in} if stand_in else {}
    if "justmasters" in runs and isinstance(real := runs["justmasters"].system, Ensemble) and not real.note:
        tested["JUSTMasters"] = real
    rows = []
    with warnings.catch_warnings(action="ignore"):  # unknown words show in each row's n
        for name, whole in tested.items() if "sim1" in pairs else ():
            own = whole.predict(pairs)
            for rival, theirs in [("baseline", runs["baseline"].predictions), *_variants(whole, pairs, language)]:
                rows += contrast_rows(own, theirs, pairs, language=language, **sides(name, rival))
    return scorable(rows, pairs)


def score_recipe_parts(runs: dict[str, Run], pairs: pd.DataFrame, language: str) -> Tables:
    """Each source of a recipe alone, with the weights that it has there, and the whole recipe's lead over it."""
    scores, contrasts = [], []
    for name, (recipe, whole) in runs.items() if "sim1" in pairs else ():
        if not isinstance(recipe, Recipe) or len(recipe.weights) < 2:
            continue
        weighted = recipe.measure(contexts_of(pairs)) * pd.Series(recipe.weights)
        for source, values in weighted.T.groupby(signals.source_of, sort=False).sum().iterrows():
            alone, labels = as_predictions(values.to_numpy()), {"language": language, "system": name}
            scores += score_rows(alone, pairs, **labels, part=source)
            contrasts += contrast_rows(whole, alone, pairs, **labels, **sides(name, str(source)))
    return Tables(scorable(scores, pairs), scorable(contrasts, pairs))
