"""The paper's Table II: the sum against concatenation, averaged over small corpora and varied settings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np

from wordplus.scoring.evaluation import evaluate
from wordplus.scoring.results import Result
from wordplus.scoring.scoreboard import Scoreboard, Tables
from wordplus.static.training import train
from wordplus.text.corpus import Corpus

# The paper varied these three, and the epochs, but gives no values.
SETTINGS = [
    {"window": window, "dim": dim, "min_count": min_count, "schedule": "linear"}
    for window, dim, min_count in product((2, 5), (100, 300), (2, 5))
]
VIEWS = ("target", "context", "sum", "concat", "centred concat")


def mean_over_models(results: Sequence[Result]) -> Result:
    """Each question counts once, with the share of right answers among the models that knew its words."""
    answered = np.sum([result.items["scored"] for result in results], axis=0)
    right = np.sum([result.items["correct"] for result in results], axis=0)
    items = results[0].items.drop(columns="answer").assign(correct=right / answered.clip(1), scored=answered > 0)
    return Result(results[0].benchmark, results[0].metric, items)


def compare_on_average(
    corpora: Iterable[str], max_tokens: int, benchmarks: Iterable[str], settings: Sequence[dict[str, Any]] = SETTINGS
) -> Tables:
    """A model for each corpus and setting, on the multiple-choice benchmarks among those given."""
    board, results = Scoreboard(benchmarks, parts=True), defaultdict(list)
    questions = [benchmark for benchmark in board.benchmarks if benchmark.kind == "choice"]
    for seed, (corpus, chosen) in enumerate(product(corpora, settings), 1):
        model = train(Corpus(corpus, max_tokens=max_tokens), preset="paper", seed=seed, **chosen)
        for view, benchmark in product(VIEWS, questions):
            results[view, benchmark.name].append(evaluate(model.view(view), benchmark))
    for (view, _), runs in results.items():
        board.put(view, mean_over_models(runs))
    return board.tables(("sum", view) for view in VIEWS if view != "sum")
