"""Which settings suit how much text? The search behind `preset="adaptive"`, which sees development items only."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import pandas as pd

from wordplus.scoring.scoreboard import CANDIDATES, Scoreboard
from wordplus.static.training import train
from wordplus.text.corpus import Corpus

VIEW = "weighted concat"


def try_settings(
    corpus: Corpus, benchmarks: Iterable[str], candidates: Mapping[str, Sequence[Any]], view: str = VIEW
) -> pd.DataFrame:
    """One model for each combination of the candidate values, on top of the adaptive preset.

    Only listed words get vectors, so models with and without subwords are scored on the same items.
    """
    board, tried = Scoreboard(benchmarks, parts=True), []
    for number, values in enumerate(product(*candidates.values())):
        model = train(corpus, preset="adaptive", **dict(zip(candidates, values, strict=True)))
        board.vocabulary = board.vocabulary or model.words[:CANDIDATES]
        board.add(str(number), model.space_of(model.view(view).vectors))
        tried.append({"view": str(number)} | model.recipe)
    return pd.DataFrame(tried).merge(board.scores(), on="view").assign(view=view)
