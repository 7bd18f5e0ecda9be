"""Word pairs in context: opening them, and scoring a transformer's layers and whole systems on them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from wordplus.contextual import catalogue
from wordplus.contextual.pairs import read_pairs, write_submission
from wordplus.contextual.signals import cosines_by_layer
from wordplus.contextual.standardising import Standardiser
from wordplus.contextual.systems import System, as_predictions, contexts_of
from wordplus.contextual.transformer import Transformer
from wordplus.scoring.context_scores import contrast_rows, score_rows, unscorable
from wordplus.scoring.scoreboard import Tables, sides
from wordplus.storage import provenance, table_columns

_FORERUNNERS = {"pair": ["best"], "small": ["light"]}


class Run(NamedTuple):
    system: System
    predictions: pd.DataFrame


def open_pairs(pairs: str, language: str, encoding: str = "utf-8") -> pd.DataFrame:
    """ "examples", "cosimlex" or a file. Says which subtasks its ratings cannot score."""
    is_named = pairs in ("examples", "cosimlex")
    table = read_pairs(f"{pairs}-{language}" if is_named else pairs, encoding=encoding)
    if not is_named:
        provenance.tell(f"Read {len(table):,} pairs: {table_columns.describe(table.attrs['reading'])}.")
    for subtask, reason in unscorable(table).items():
        provenance.leave_out(subtask, reason)
    return table


def scorable(rows: list[dict[str, Any]], pairs: pd.DataFrame) -> pd.DataFrame:
    """The rows as a table, without the subtasks that these pairs cannot score."""
    left_out = unscorable(pairs)
    return pd.DataFrame([row for row in rows if row["subtask"] not in left_out])


def score_predictions(predictions: pd.DataFrame, pairs: pd.DataFrame, **labels: object) -> pd.DataFrame:
    """A row for each subtask that the pairs' ratings can score."""
    return scorable(score_rows(predictions, pairs, **labels), pairs) if "sim1" in pairs else pd.DataFrame()


def score_layers(encoders: Iterable[str], pairs: pd.DataFrame, language: str, precision: str = "auto") -> pd.DataFrame:
    """The cosine at each layer of each model, raw and standardised."""
    if "sim1" not in pairs:
        return pd.DataFrame()
    rows = []
    for name in encoders:
        encoder = Transformer(name, precision=precision)
        raw = encoder.by_layer(contexts_of(pairs))
        for form, vectors in [("raw", raw), ("standardised", Standardiser.fit(encoder, language)(raw))]:
            for layer, cosines in enumerate(cosines_by_layer(vectors)):
                labels = {"language": language, "model": encoder.name, "form": form, "layer": layer}
                rows += score_rows(as_predictions(cosines), pairs, **labels)
    return scorable(rows, pairs)


def run_systems(names: Iterable[str], pairs: pd.DataFrame, language: str, **options: Any) -> dict[str, Run]:
    """The baseline and each named system that can be had, with its predictions. `options` are those of `wp.system`."""
    runs = {}
    for name in dict.fromkeys(["baseline", *names]):
        with provenance.optional(f"{name} ({language})"):
            system = catalogue.pair_system(name, language, stand_ins=True, **options)
            runs[name] = Run(system, system.predict(pairs))
    return runs


def prediction_table(runs: dict[str, Run], language: str) -> pd.DataFrame:
    parts = [run.predictions.assign(language=language, system=name) for name, run in runs.items()]
    return pd.concat(parts).reset_index(names="row") if parts else pd.DataFrame()


def write_submissions(runs: dict[str, Run], folder: Path, language: str) -> None:
    """A folder for each system that predicted every row."""
    for name, run in runs.items():
        if run.predictions.notna().all(axis=None):
            write_submission(run.predictions, folder / name, language)


def compare_systems(runs: dict[str, Run], pairs: pd.DataFrame, language: str) -> Tables:
    """Each system's scores, and its paired differences from the baseline, JUSTMasters and its own forerunner."""
    if "sim1" not in pairs:
        return Tables(pd.DataFrame(), pd.DataFrame())
    scores, contrasts = [], []
    for name, (system, predictions) in runs.items():
        about = {"language": language, "system": name, "note": system.note, "gigaflops": system.gigaflops()}
        scores += score_rows(predictions, pairs, **about)
        for rival in ["baseline", "justmasters", *_FORERUNNERS.get(name, [])]:
            if rival in runs and name not in (rival, "baseline"):
                labels = {"language": language} | sides(name, rival)
                contrasts += contrast_rows(predictions, runs[rival].predictions, pairs, **labels)
    return Tables(scorable(scores, pairs), scorable(contrasts, pairs))
