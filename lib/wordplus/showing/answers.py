"""The study's answers as sentences, with every number and direction taken from the published tables."""

import pandas as pd

from wordplus.showing import context_study, static_study
from wordplus.showing.wording import listed

_LANGUAGES = {"en": "English", "hr": "Croatian", "sl": "Slovenian", "fi": "Finnish"}


def _span(rows: pd.DataFrame) -> str:
    points = 100 * rows["difference"].abs()
    return f"{rows['task'].iloc[0]} by {points.min():.0f} to {points.max():.0f} points"


def on_summing() -> str:
    """Names only the tasks whose intervals lie on one side of 0 on every corpus."""
    table = static_study.headline()
    tasks = [rows for _, rows in table.groupby("task", sort=False)]
    gains = [_span(rows) for rows in tasks if (rows["low"] > 0).all()]
    losses = [_span(rows) for rows in tasks if (rows["high"] < 0).all()]
    return (
        "Word2vec learns two vectors for each word, and normally keeps one. We added the two together, on "
        f"{table['text'].nunique()} large collections of text. On every one, that raises the scores for "
        f"{listed(gains)}, and lowers those for {listed(losses)}. A point is 0.01, and a perfect score is 1."
    )


def on_context() -> str:
    leads = context_study.paired("pair").query("second == 'baseline'")
    tasks = {"subtask 1": "the changes in ", "subtask 2": "the ratings in "}
    cells = leads["subtask"].map(tasks) + leads["language"].map(_LANGUAGES)
    clear_losses = list(cells[leads["high"] < 0])
    return (
        "People rated how similar two words are in a passage, and we tried to predict their ratings, and how those "
        f"change in another passage, in {leads['language'].nunique()} languages. Our combination of models, called "
        f"'pair', is clearly ahead of a single standard model in {(leads['low'] > 0).sum()} of those {len(leads)} "
        f"tests, and clearly behind in {len(clear_losses)}" + (f": {listed(clear_losses)}." if clear_losses else ".")
    )
