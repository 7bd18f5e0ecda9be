"""The published benchmarks, by name."""

import zlib
from collections.abc import Callable
from functools import cache, partial
from itertools import permutations
from pathlib import Path

import pandas as pd

from wordplus.errors import InputError, UnavailableError, require_choice
from wordplus.scoring import benchmark_files
from wordplus.scoring.benchmark_files import KINDS, Benchmark, pair_key, read_scored_pairs
from wordplus.storage import downloads, paths
from wordplus.storage.downloads import fetch_file
from wordplus.storage.table_cells import read_lines

# The two capital relations share pairs, so they stay on one side of the split.
GOOGLE_DEVELOPMENT = (
    "capital-common-countries", "capital-world", "family", "gram1-adjective-to-adverb",
    "gram3-comparative", "gram5-present-participle", "gram8-plural",
)  # fmt: skip


def _google() -> pd.DataFrame:
    return benchmark_files.read_analogies(paths.gensim_data("questions-words.txt"))


def _bats() -> pd.DataFrame:
    records = []
    for path in downloads.fetch("bats"):
        pairs = [line.split() for line in read_lines(path) if line.strip()]
        for (a, b), (c, d) in permutations(pairs, 2):
            records.append((a, b.split("/")[0], c, d.strip("/"), path.stem))
    return pd.DataFrame(records, columns=["a", "b", "c", "d", "category"])


def _choices(*names: str) -> pd.DataFrame:
    items = pd.concat(benchmark_files.read_choices(fetch_file(f"analogy-mc/{name}.jsonl")) for name in names)
    return (
        items
        if len(names) == 1
        else items[~items.assign(choices=items["choices"].map(frozenset)).duplicated(["a", "b", "choices"])]
    )


def _stsb(part: str) -> pd.DataFrame:
    rows = [line.split("\t") for line in read_lines(fetch_file(f"stsbenchmark/sts-{part}.csv")) if line]
    return pd.DataFrame([(row[5], row[6], float(row[4])) for row in rows], columns=["a", "b", "gold"])


def _sts2013() -> pd.DataFrame:
    records = []
    for name in ("FNWN", "OnWN", "headlines"):
        texts, golds = (read_lines(fetch_file(f"sts2013/STS.{part}.{name}.txt")) for part in ("input", "gs"))
        records += [(*text.split("\t"), float(gold), name) for text, gold in zip(texts, golds, strict=True) if text]
    return pd.DataFrame(records, columns=["a", "b", "gold", "category"])


def _stsb_development() -> pd.DataFrame:
    """Without the pairs that STS 2013 also holds, so that choosing on it leaves STS 2013 untouched."""
    items, later = _stsb("dev"), _sts2013()
    return items[~_keys(items).isin(_keys(later))]


def _keys(items: pd.DataFrame) -> pd.Series:
    return pd.Series(map(pair_key, items["a"].str.strip(), items["b"].str.strip()), items.index)


def _part(whole: str, development: bool) -> pd.DataFrame:
    """A fixed half: Google's by relation, the others' by a hash of the pair, which benchmarks then agree on."""
    items = load(whole).items
    if whole == "google":
        return items[items["category"].isin(GOOGLE_DEVELOPMENT) == development]
    return items[(_keys(items).map(lambda key: zlib.crc32(key.encode())) % 2 == 0) == development]


def _bless(relation: str) -> pd.DataFrame:
    """One relation's pairs (gold 1) among the unrelated pairs (gold 0)."""
    rows = [line.strip().split(";") for line in read_lines(fetch_file("bless/bless.csv")) if line.strip()]
    kept = [(a, b, float(label == relation)) for a, b, label in rows if label in {relation, "random"}]
    return pd.DataFrame(kept, columns=["a", "b", "gold"])


def _sat() -> pd.DataFrame:
    raise UnavailableError(
        "The SAT questions may not be redistributed. Ask Peter Turney for a copy, and read it with "
        "wp.read_benchmark(path, kind='choice'). U2 and U4 are open stand-ins."
    )


_READERS: dict[str, tuple[str, Callable[[], pd.DataFrame]]] = {
    "google": ("analogy", _google),
    "bats": ("analogy", _bats),
    "sat": ("choice", _sat),
    "u2": ("choice", partial(_choices, "u2/test")),
    "u4": ("choice", partial(_choices, "u4/test")),
    "u2+u4": ("choice", partial(_choices, "u2/valid", "u2/test", "u4/valid", "u4/test")),
    "stsb": ("sentences", partial(_stsb, "test")),
    "stsb-1118": ("sentences", lambda: _stsb("test").head(1118)),
    "stsb-dev": ("sentences", _stsb_development),
    "sts2013": ("sentences", _sts2013),
    "wordsim353": ("similarity", lambda: read_scored_pairs(paths.gensim_data("wordsim353.tsv"))),
    "wordsim353-sim": (
        "similarity",
        lambda: read_scored_pairs(fetch_file("wordsim353/wordsim_similarity_goldstandard.txt")),
    ),
    "wordsim353-rel": (
        "similarity",
        lambda: read_scored_pairs(fetch_file("wordsim353/wordsim_relatedness_goldstandard.txt")),
    ),
    "men": ("similarity", lambda: read_scored_pairs(fetch_file("men/MEN_dataset_natural_form_full"))),
    "simlex999": ("similarity", lambda: read_scored_pairs(paths.gensim_data("simlex999.txt"))),
}
for _whole in ("google", "men", "simlex999"):
    _READERS[f"{_whole}-dev"] = (_READERS[_whole][0], partial(_part, _whole, True))
    _READERS[f"{_whole}-test"] = (_READERS[_whole][0], partial(_part, _whole, False))
for _relation in ("coord", "hyper", "mero", "attri", "event"):
    _READERS[f"bless-{_relation}"] = ("similarity", partial(_bless, _relation))

NAMES = tuple(_READERS)


@cache
def _load_named(name: str, home: Path) -> Benchmark:
    kind, read = _READERS[name]
    metric = "Pearson by set" if name == "sts2013" else "AUC" if name.startswith("bless") else None
    return benchmark_files.build(name, kind, read(), metric)


def load(benchmark: str | Benchmark) -> Benchmark:
    """A benchmark by its name, or a user's file written as `kind:path`."""
    if isinstance(benchmark, Benchmark):
        return benchmark
    if not isinstance(benchmark, str):
        raise InputError(f"{benchmark}: read a benchmark file with wp.read_benchmark(path, kind=...) first.")
    kind, _, path = benchmark.partition(":")
    if kind in KINDS and path:
        return benchmark_files.read_benchmark(path, kind)
    require_choice("benchmark (write a file as similarity:PATH)", benchmark, NAMES)
    return _load_named(benchmark, paths.home())
