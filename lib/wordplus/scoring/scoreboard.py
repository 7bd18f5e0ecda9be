"""Several kinds of vectors on several benchmarks, over seeds, always on the items that all of them could score."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from wordplus.scoring import benchmarks as named
from wordplus.scoring.evaluation import as_space, evaluate
from wordplus.scoring.results import Result, compare, summarise
from wordplus.static.space import Lookup
from wordplus.storage import provenance, table_columns

MINUS = " \N{MINUS SIGN} "
CANDIDATES = 30_000  # the most frequent words, from which analogies are answered


class Tables(NamedTuple):
    scores: pd.DataFrame
    contrasts: pd.DataFrame


def sides(first: str, second: str) -> dict[str, str]:
    """The columns that name a contrast."""
    return {"contrast": first + MINUS + second, "first": first, "second": second}


def with_sides(table: pd.DataFrame) -> pd.DataFrame:
    """Tables of format 1 have `contrast` alone."""
    if "contrast" not in table or table.empty:
        return table
    parts = table["contrast"].str.partition(MINUS)
    return table.assign(first=parts[0], second=parts[2])


class Scoreboard:
    """`vocabulary` lists the candidate answers to analogies, the same for all vectors."""

    def __init__(self, benchmarks: Iterable[str] = (), vocabulary: Sequence[str] = ()) -> None:
        self.vocabulary = vocabulary
        self.results: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
        self._shared: dict[tuple[str, str, int], list[Result]] = {}
        loaded = {}
        for given in dict.fromkeys(benchmarks):
            with provenance.optional(given):
                loaded[given] = named.load(given)
        for one in loaded.values():
            if one.reading:
                provenance.finding(f"Read {len(one):,} items from {one.name}: {table_columns.describe(one.reading)}.")
        uses = Counter(benchmark.name for benchmark in loaded.values())
        # Files of one name in two folders are two benchmarks, not two seeds of one.
        self.benchmarks = [
            one if uses[one.name] == 1 else replace(one, name=given if isinstance(given, str) else f"{one.name} {k}")
            for k, (given, one) in enumerate(loaded.items(), 1)
        ]

    def add(self, view: str, vectors: Lookup) -> None:
        """Score vectors on every benchmark. Each further call under one name is another seed."""
        has_analogies = any(benchmark.kind == "analogy" for benchmark in self.benchmarks)
        candidates = as_space(vectors, self.vocabulary) if has_analogies else vectors
        for benchmark in self.benchmarks:
            self.put(view, evaluate(candidates if benchmark.kind == "analogy" else vectors, benchmark))

    def put(self, view: str, result: Result) -> None:
        self.results[result.benchmark][view].append(result)

    def shared(self, benchmark: str, view: str) -> list[Result]:
        everything = [result for runs in self.results[benchmark].values() for result in runs]
        scored = np.logical_and.reduce([result.items["scored"].to_numpy() for result in everything])
        runs = self.results[benchmark][view]
        if (key := (benchmark, view, len(everything))) not in self._shared:  # each result keeps its own bootstrap
            self._shared[key] = [run.only(scored) for run in runs]
        return self._shared[key]

    def scores(self) -> pd.DataFrame:
        """`own_n` is what the view could score by itself; `unknown_wrong` is its accuracy over all items."""
        rows = []
        for benchmark, views in self.results.items():
            for view, runs in views.items():
                row = {"benchmark": benchmark, "view": view} | summarise(self.shared(benchmark, view))
                strict = [run.unknown_as_wrong().score if run.metric == "accuracy" else np.nan for run in runs]
                rows.append(row | {"own_n": runs[0].n, "unknown_wrong": np.mean(strict)})
        columns = ["benchmark", "view", "score", "low", "high", "n", "total", "seeds", "own_n", "unknown_wrong"]
        return pd.DataFrame(rows, columns=[*columns, "groups", "caveat"])

    def contrasts(self, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
        """First minus second, for each pair of views that were both scored."""
        rows = [
            {"benchmark": benchmark}
            | sides(first, second)
            | compare(self.shared(benchmark, first), self.shared(benchmark, second)).row()
            for first, second in dict.fromkeys(pairs)
            for benchmark, views in self.results.items()
            if first in views and second in views
        ]
        columns = ["benchmark", "contrast", "difference", "low", "high", "p", "n", "total", "seeds", "error", "df"]
        return pd.DataFrame(rows, columns=[*columns, "first", "second", "groups", "bound", "caveat"])

    def tables(self, pairs: Iterable[tuple[str, str]]) -> Tables:
        return Tables(self.scores(), self.contrasts(pairs))
