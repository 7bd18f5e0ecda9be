"""The published benchmarks, by name."""

import re
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import permutations
from pathlib import Path

import pandas as pd

from wordplus.errors import InputError, UnavailableError, require_choice
from wordplus.scoring import benchmark_files, stand_ins
from wordplus.scoring.benchmark_files import KINDS, Benchmark, pair_key, read_scored_pairs
from wordplus.storage import downloads, files, paths
from wordplus.storage.downloads import fetch_file
from wordplus.storage.table_cells import Source, read_lines, read_rows

# The two capital relations share pairs, so they stay on one side of the split.
GOOGLE_DEVELOPMENT = (
    "capital-common-countries", "capital-world", "family", "gram1-adjective-to-adverb",
    "gram3-comparative", "gram5-present-participle", "gram8-plural",
)  # fmt: skip
_DEVELOPMENT_RELATIONS = {
    "google": GOOGLE_DEVELOPMENT,
    "finnish-analogies": ("antonymic_adjectives", "capital-country", "cardinal-ordinal_numbers"),
    "croatian-analogies": (
        "family", "gram1-adjective-to-adverb", "gram3-comparative", "gram7-past-tense", "gram8-plural",
        "gram9-nouns-antonymsExtended",
    ),
}  # fmt: skip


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


def _sts(year: int, *sets: str) -> pd.DataFrame:
    records = []
    for name in sets:
        texts, golds = (read_lines(fetch_file(f"sts{year}/STS.{part}.{name}.txt")) for part in ("input", "gs"))
        rows = zip(filter(None, texts), filter(None, golds), strict=True)
        records += [(*text.split("\t"), float(gold), name.removeprefix("surprise.")) for text, gold in rows]
    return pd.DataFrame(records, columns=["a", "b", "gold", "category"])


_sts2012 = partial(_sts, 2012, "MSRpar", "MSRvid", "SMTeuroparl", "surprise.OnWN", "surprise.SMTnews")
_sts2013 = partial(_sts, 2013, "FNWN", "OnWN", "headlines")


def _semeval2012(*folders: str) -> pd.DataFrame:
    """How typical each pair is of its relation. `choices` holds the relation's paradigm pairs."""
    found = {(path.parent.name, path.name): path for path in downloads.fetch("semeval2012")}
    records = []
    for line in filter(str.strip, read_lines(found["semeval2012", "subcategories-paradigms.txt"])):
        family, letter, _, _, examples = (cell.strip() for cell in line.split(",", 4))
        paradigms = tuple(re.findall(r"([\w-]+): ?([\w-]+)", examples))  # a full stop or nothing may part two pairs
        for folder in folders:
            if path := found.get((folder, f"GoldRatings-{family}{letter}.txt")):
                rated = [row.split() for row in read_lines(path) if row.strip() and not row.startswith("#")]
                records += [
                    (*pair.strip('"').split(":"), paradigms, float(gold), family + letter) for gold, pair in rated
                ]
    return pd.DataFrame(records, columns=["a", "b", "choices", "gold", "category"])


def _scan() -> pd.DataFrame:
    """The source domain's word is asked for, because that is the one for which alternatives are listed."""
    rows, _ = read_rows(Source(fetch_file("scan/SCAN_dataset.csv"), separator=","), 6)
    records = []
    for target, source, target_word, source_word, alternatives, category in (row.cells for row in rows[1:]):
        answers = [source_word, *filter(None, map(str.strip, alternatives.split(",")))]
        records.append((target, target_word, source, "/".join(answers), category))
    return pd.DataFrame(records, columns=["a", "b", "c", "d", "category"])


def _finnish_analogies() -> pd.DataFrame:
    return pd.concat(
        benchmark_files.read_analogies(path).assign(category=path.stem.removeprefix("ANA_"))
        for path in sorted(downloads.fetch("finnish-analogies"), key=str)
    )


def _stsb_development() -> pd.DataFrame:
    """Without the pairs that STS 2013 also holds, so that choosing on it leaves STS 2013 untouched."""
    items, later = _stsb("dev"), _sts2013()
    return items[~_keys(items).isin(_keys(later))]


def _keys(items: pd.DataFrame) -> pd.Series:
    return pd.Series(map(pair_key, items["a"].str.strip(), items["b"].str.strip()), items.index)


def _part(whole: str, development: bool) -> pd.DataFrame:
    """A fixed half: analogies by relation, and pairs by a hash of the pair, which benchmarks then agree on."""
    items = load(whole).items
    if whole in _DEVELOPMENT_RELATIONS:
        return items[items["category"].isin(_DEVELOPMENT_RELATIONS[whole]) == development]
    return items[(_keys(items).map(lambda key: zlib.crc32(key.encode())) % 2 == 0) == development]


def _bless(wanted: tuple[str, ...], among: tuple[str, ...] = ("random",)) -> pd.DataFrame:
    """Some relations' pairs (gold 1) among others' (gold 0). Pairs that share their concept are resampled together."""
    rows = [line.strip().split(";") for line in read_lines(fetch_file("bless/bless.csv")) if line.strip()]
    kept = [(a, b, float(label in wanted), a) for a, b, label in rows if label in wanted + among]
    return pd.DataFrame(kept, columns=["a", "b", "gold", "concept"])


def _sat() -> pd.DataFrame:
    folder = paths.raw("sat")
    inside = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    found = [str(path) for path in inside if not files.is_hidden(path)]
    if not found:
        raise UnavailableError(
            f"The SAT questions may not be redistributed. Ask Peter Turney for a copy, and put it in {folder}. "
            "The benchmark sat-like is an open stand-in."
        )
    if len(found) > 1:
        raise InputError(f"{folder}: keep only the file of questions there, not {', '.join(found)}.")
    return benchmark_files.read_choices(folder / found[0])


def _sat_like() -> pd.DataFrame:
    return stand_ins.pooled(*(_READERS[name][1]() for name in ("u2+u4", "semeval2012", "scan")))


_READERS: dict[str, tuple[str, Callable[[], pd.DataFrame]]] = {
    "google": ("analogy", _google),
    "google-raw": ("analogy", _google),
    "bats": ("analogy", _bats),
    "scan": ("analogy", _scan),
    "finnish-analogies": ("analogy", _finnish_analogies),
    "croatian-analogies": (
        "analogy",
        lambda: benchmark_files.read_analogies(fetch_file("croatian-analogies/corpus.txt")),
    ),
    "semeval2012": ("relations", partial(_semeval2012, "Training", "Testing")),
    "semeval2012-dev": ("relations", partial(_semeval2012, "Training")),
    "semeval2012-test": ("relations", partial(_semeval2012, "Testing")),
    "sat": ("choice", _sat),
    "u2": ("choice", partial(_choices, "u2/test")),
    "u4": ("choice", partial(_choices, "u4/test")),
    "u2+u4": ("choice", partial(_choices, "u2/valid", "u2/test", "u4/valid", "u4/test")),
    "sat-like": ("choice", _sat_like),
    "stsb": ("sentences", partial(_stsb, "test")),
    "stsb-1118": ("sentences", lambda: _stsb("test").head(1118)),
    "stsb-dev": ("sentences", _stsb_development),
    "sts2012": ("sentences", _sts2012),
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
    "wordsim353-hr": ("similarity", lambda: read_scored_pairs(fetch_file("wordsim353-hr/wordsim353-hr.tsv"))),
    "men": ("similarity", lambda: read_scored_pairs(fetch_file("men/MEN_dataset_natural_form_full"))),
    "simlex999": ("similarity", lambda: read_scored_pairs(paths.gensim_data("simlex999.txt"))),
}
for _whole in (*_DEVELOPMENT_RELATIONS, "men", "simlex999", "wordsim353-hr"):
    _READERS[f"{_whole}-dev"] = (_READERS[_whole][0], partial(_part, _whole, True))
    _READERS[f"{_whole}-test"] = (_READERS[_whole][0], partial(_part, _whole, False))
for _relation in ("coord", "hyper", "mero", "attri", "event"):
    _READERS[f"bless-{_relation}"] = ("similarity", partial(_bless, (_relation,)))
_TOPICAL = ("mero", "attri", "event")
_READERS["bless-topical"] = ("similarity", partial(_bless, _TOPICAL))
_READERS["bless-kind"] = ("similarity", partial(_bless, ("coord",), _TOPICAL))

NAMES = tuple(_READERS)
_OWN_METRICS = {
    "sts2012": "Pearson by set",
    "sts2013": "Pearson by set",
    "semeval2012": "Spearman by relation",
    "bless": "AUC",
}


@cache
def _load_named(name: str, home: Path) -> Benchmark:
    kind, read = _READERS[name]
    built = benchmark_files.build(name, kind, read(), _OWN_METRICS.get(name.split("-", maxsplit=1)[0]))
    return replace(built, raw=name.endswith("-raw"))


def load(benchmark: str | Benchmark) -> Benchmark:
    """A benchmark by its name, or a user's file written as `kind:path` or `kind:path?columns=0+1+3`."""
    if isinstance(benchmark, Benchmark):
        return benchmark
    if not isinstance(benchmark, str):
        raise InputError(f"{benchmark!s:.80}: read a file or table with wp.read_benchmark(path, kind=...) first.")
    kind, _, path = benchmark.partition(":")
    if kind in KINDS and path:
        return benchmark_files.read_benchmark(path, kind)
    require_choice("benchmark (write a file as similarity:PATH)", benchmark, NAMES)
    return _load_named(benchmark, paths.home())
