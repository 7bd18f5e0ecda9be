"""Word pairs for a student to rate, drawn from their own text."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from wordplus.errors import InputError
from wordplus.static.model import Model
from wordplus.storage import tables

_SHORTEST_WORD = 4
_FREQUENT_WORDS = 400


def pairs_to_rate(model: Model, count: int = 60) -> pd.DataFrame:
    """Half are near neighbours and half are random, since random pairs alone would nearly all be unrelated.

    The target vectors and the sum each choose as many neighbours, so that the choice favours neither.
    """
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    usable = (word for word in model.words if word.isalpha() and len(word) >= _SHORTEST_WORD)
    words = [word for word in usable if word not in ENGLISH_STOP_WORDS][:_FREQUENT_WORDS]
    if len(words) < 2 * count:
        raise InputError(f"The text has only {len(words)} words to rate, and {count} pairs need {2 * count}.")
    random, spaces = np.random.default_rng(0), [model.view(view) for view in ("target", "sum")]
    unused, pairs = list(map(str, random.permutation(words))), []
    for position in range(count):
        word = unused.pop()
        if position % 2:
            other_stems = [other for other in unused if other[:_SHORTEST_WORD] != word[:_SHORTEST_WORD]]
            partner = max(other_stems or unused, key=partial(spaces[position // 2 % 2].similarity, word))
        else:
            partner = unused[-1]
        unused.remove(partner)
        pairs.append((word, partner))
    return pd.DataFrame(pairs, columns=["word1", "word2"]).sample(frac=1, random_state=0).assign(score="")


def write_template(model: Model, path: Path) -> Path:
    """A file that is already there may hold someone's ratings, and is left alone."""
    if not path.exists():
        tables.write_csv(pairs_to_rate(model), path)
    return path
