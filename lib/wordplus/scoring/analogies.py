"""Open analogy questions, answered by vector offsets.

Thousands of questions use only hundreds of words, and cos(x, b − a + c) ranks like x·b − x·a + x·c.
So one product of the question words with the vocabulary serves every question.
"""

from typing import Any

import numpy as np
import pandas as pd
from numba import njit

from wordplus.static.space import Space, fold, unit

_COLUMNS = 1024  # candidates at a time: keeps the product in the processor's cache


@njit(nogil=True, cache=True)
def _keep_best(products: Any, questions: Any, first: int, best_scores: Any, best_rows: Any) -> None:
    for q in range(len(questions)):
        a, b, c = products[questions[q, 0]], products[questions[q, 1]], products[questions[q, 2]]
        best, better = best_scores[q], np.int32(0)
        for i in range(len(a)):  # vectorises, and mostly finds nothing
            better |= np.int32(b[i] - a[i] + c[i] > best)
        if better:
            for i in range(len(a)):
                if b[i] - a[i] + c[i] > best:
                    best = b[i] - a[i] + c[i]
                    best_scores[q], best_rows[q] = best, first + i


def answer(space: Space, items: pd.DataFrame, normalise: bool) -> pd.DataFrame:
    """Each question's `answer`, and whether it is `correct`. Case is ignored, as in gensim."""
    first_row = space.vocabulary.folded
    asked = np.array([[first_row.get(fold(word), -1) for word in items[column].tolist()] for column in "abc"]).T
    accepted = [{fold(cell), *fold(cell).split("/")} for cell in items["d"].tolist()]
    scored = (asked >= 0).all(axis=1) & np.array([any(word in first_row for word in words) for words in accepted])

    rows, questions = np.unique(asked[scored], return_inverse=True)
    questions = questions.reshape(-1, 3)
    queries = unit(space.vectors[rows]) if normalise else space.vectors[rows]
    query_of = np.full(len(space), -1)
    query_of[rows] = np.arange(len(rows))
    spelled_like = query_of[space.vocabulary.first_rows]
    best_scores, best_rows = np.full(len(questions), -np.inf, np.float32), np.full(len(questions), -1)
    for first in range(0, len(space), _COLUMNS):
        products = queries @ unit(space.vectors[first : first + _COLUMNS]).T
        # A question's own words may not answer it, and NaN loses every comparison.
        own = np.flatnonzero(spelled_like[first : first + _COLUMNS] >= 0)
        products[spelled_like[first + own], own] = np.nan
        _keep_best(products, questions, first, best_scores, best_rows)

    answers = np.full(len(items), "", object)
    answers[scored] = [space.words[row] if row >= 0 else "" for row in best_rows.tolist()]
    correct = [bool(word) and fold(word) in words for word, words in zip(answers, accepted, strict=True)]
    return items.assign(answer=answers, correct=correct, scored=scored, among=len(space))
