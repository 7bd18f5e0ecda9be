"""Which of several contenders did best, and the results that a notebook names for a grid to compare."""

import gzip
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from wordplus.scoring.results import IDENTITY, Result, Runs, as_list, compare, summarise
from wordplus.storage import provenance

_FILE = "answers.jsonl.gz"


def standings(contenders: Mapping[str, Runs]) -> pd.DataFrame:
    """A row for each contender, best first, on the items that all could score, with the best one's paired `lead`."""
    own = {name: as_list(runs) for name, runs in contenders.items()}
    shared = np.logical_and.reduce([run.items["scored"].to_numpy() for runs in own.values() for run in runs])
    fair = {name: [run.only(shared) for run in runs] for name, runs in own.items()}
    table = pd.DataFrame({"name": name, "own_n": own[name][0].n} | summarise(fair[name]) for name in own)
    table = table.sort_values("score", ascending=False, kind="stable", ignore_index=True)
    best = fair[table["name"][0]]
    leads = []
    for name in table["name"]:
        lead = compare(best[: len(fair[name])], fair[name][: len(best)])  # on as many seeds as both have
        leads.append((lead.difference, *lead.interval))
    table[["lead", "lead_low", "lead_high"]] = leads
    return table


def answer(name: str, runs: Runs) -> None:
    """Name a result, or one for each seed, as an answer of this notebook. A grid's report compares its answers."""
    if folder := provenance.job_folder():
        stored = []
        for result in as_list(runs):
            identity = pd.util.hash_pandas_object(result.items.filter(IDENTITY).astype(str), index=False)
            items = result.items.drop(columns=["a", "b", "c", "d", "choices"], errors="ignore")
            stored.append([result.benchmark, result.metric, items.assign(contexts=identity).to_dict("list")])
        with gzip.open(folder / _FILE, "at", compresslevel=1) as stream:
            stream.write(json.dumps([str(name), stored]) + "\n")


def read_answers(job_folder: Path) -> Iterator[tuple[str, list[Result]]]:
    if (job_folder / _FILE).exists():
        with gzip.open(job_folder / _FILE) as stream:
            for name, stored in map(json.loads, stream):
                yield name, [Result(benchmark, metric, pd.DataFrame(items)) for benchmark, metric, items in stored]
