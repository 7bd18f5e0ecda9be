"""Which of several contenders did best, and the results that a notebook names for a grid to compare."""

import gzip
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from wordplus.scoring.results import IDENTITY, Result, Runs, as_list, compare, scored_by_all, summarise
from wordplus.storage import provenance

_FILE = "answers.jsonl.gz"


def standings(contenders: Mapping[str, Runs]) -> pd.DataFrame:
    """A row for each contender, best first, on the items that all could score, with the best one's paired `lead`."""
    own = {name: as_list(runs) for name, runs in contenders.items()}
    shared = scored_by_all(run for runs in own.values() for run in runs)
    seeds = min((len(runs) for runs in own.values() if len(runs) > 1), default=1)  # lists are paired by position
    fair = {name: [run.only(shared) for run in runs[:seeds]] for name, runs in own.items()}
    table = pd.DataFrame({"name": name, "own_n": own[name][0].n} | summarise(fair[name]) for name in own)
    table = table.sort_values("score", ascending=False, kind="stable", ignore_index=True)
    best = fair[table["name"][0]]
    leads = [compare(best, fair[name]) for name in table["name"]]
    table[["lead", "lead_low", "lead_high"]] = [(lead.difference, *lead.interval) for lead in leads]
    return table


def answer(name: str, runs: Runs) -> None:
    """Name a result, or a list of them, as an answer of this notebook, for a grid's report to compare.

    Results of one name on the same items count as its seeds.
    """
    if folder := provenance.job_folder():
        with gzip.open(folder / _FILE, "at", compresslevel=1) as stream:
            for result in as_list(runs):
                identity = pd.util.hash_pandas_object(result.items.filter(IDENTITY).astype(str), index=False)
                items = result.items.drop(columns=["a", "b", "c", "d", "choices"], errors="ignore")
                stored = [str(name), result.benchmark, result.metric, items.assign(contexts=identity).to_dict("list")]
                stream.write(json.dumps(stored) + "\n")


def read_answers(job_folder: Path) -> Iterator[tuple[str, Result]]:
    if (job_folder / _FILE).exists():
        with gzip.open(job_folder / _FILE) as stream:
            for name, benchmark, metric, items in map(json.loads, stream):
                yield name, Result(benchmark, metric, pd.DataFrame(items))
