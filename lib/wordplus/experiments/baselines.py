"""A model's views beside other people's vectors."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from wordplus.contextual.transformer import Transformer
from wordplus.scoring.evaluation import shared_vocabulary
from wordplus.scoring.scoreboard import Scoreboard
from wordplus.static.model import Model
from wordplus.static.pretrained import pretrained
from wordplus.static.space import Lookup, Matrix, unit
from wordplus.storage.provenance import optional


class BaselineTables(NamedTuple):
    scores: pd.DataFrame
    contrasts: pd.DataFrame
    categories: pd.DataFrame  # accuracy by kind of analogy
    tied: pd.DataFrame  # whether the transformer uses one matrix for input and output


class _UnitSum:
    def __init__(self, *parts: Lookup) -> None:
        self.parts, self.tokenizer = parts, parts[0].tokenizer

    def lookup(self, words: Sequence[str]) -> Matrix:
        return np.asarray(sum(unit(part.lookup(words)) for part in self.parts))


def compare_with_baselines(
    model: Model, benchmarks: Iterable[str], baselines: Iterable[str] = (), transformer: str | None = None
) -> BaselineTables:
    """All on the same items and candidate answers. What cannot be had is reported as not run."""
    others: dict[str, Lookup] = {}
    for name in baselines:
        with optional(name):
            others[name] = pretrained(name)
    contenders: dict[str, Lookup] = {view: model.view(view) for view in ["target", "sum", "sum-pc"]}
    contenders |= others
    tied = []
    if transformer:
        with optional(transformer):
            last, first = Transformer(transformer, layers=-1), Transformer(transformer, layers=0)
            tied.append((last.name, last.ties_weights()))
            contenders |= {"BERT last layer": last, "BERT embeddings": first, "BERT both": _UnitSum(last, first)}
    board = Scoreboard(benchmarks, shared_vocabulary(model.words, others.values()), parts=True)
    if any(benchmark.raw for benchmark in board.benchmarks):
        board.whole_vocabulary = shared_vocabulary(model.words, others.values(), len(model.words))
    for name, vectors in contenders.items():
        board.add(name, vectors)
    wanted = [("sum", name) for name in contenders if name != "sum"] + [("BERT both", "BERT embeddings")]
    return BaselineTables(*board.tables(wanted), _by_category(board), pd.DataFrame(tied, columns=["model", "tied"]))


def _by_category(board: Scoreboard) -> pd.DataFrame:
    parts = [
        board.shared(benchmark.name, view)[0].by_category().assign(view=view, benchmark=benchmark.name)
        for benchmark in board.benchmarks
        if benchmark.kind == "analogy"
        for view in ["target", "sum"]
    ]
    return pd.concat(parts) if parts else pd.DataFrame(columns=["category", "view", "benchmark"])
