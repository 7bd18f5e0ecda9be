"""Benchmarks of four kinds, read from a user's files or the published ones."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from string import ascii_lowercase

import pandas as pd

from wordplus.errors import InputError, require_choice
from wordplus.static.space import fold
from wordplus.storage import files, table_cells, table_columns
from wordplus.storage.table_cells import Columns, Source, column_key
from wordplus.storage.table_columns import Layout, Reading

KINDS = {"similarity": "Spearman", "sentences": "Pearson", "analogy": "accuracy", "choice": "accuracy"}
_STEMS = ("word", "sentence", "sent", "text", "term", "w", "s")
_SCORE_NAMES = ["gold", "similarity", "sim", "rating", "relatedness", "humanmean", "simlex999", "mean"]
_CATEGORY_NAMES = ["category", "relation", "section", "type"]
_SYNTACTIC = r"gram\d|[ID]\d\d "  # how the Google format and BATS name their grammatical categories


def _names(place: int) -> list[str]:
    """What a header may call the text at this place: w2, sentence_B or b for the second."""
    letter = ascii_lowercase[place - 1]
    return [letter, *(f"{stem}{place}" for stem in _STEMS), *(f"{stem}{letter}" for stem in _STEMS[:5])]


def _scored_pairs(first: str, second: str) -> Layout:
    scores = [*_SCORE_NAMES, *(f"{name}score" for name in _SCORE_NAMES)]
    roles = (first, second, "score")
    return Layout({first: _names(1), second: _names(2), "score": scores}, roles, (roles,), numbers=("score",))


_WORDS = ("word1", "word2", "word3", "word4")
_LAYOUTS = {
    "similarity": _scored_pairs("word1", "word2"),
    "sentences": _scored_pairs("sentence1", "sentence2"),
    "analogy": Layout(
        {role: _names(place) for place, role in enumerate(_WORDS, 1)}
        | {"word4": [*_names(4), "target", "answer", "expected"], "category": _CATEGORY_NAMES},
        required=_WORDS,
        shapes=(_WORDS, (*_WORDS, "category")),
    ),
}

Pair = tuple[str, str]
Question = tuple[str, str, tuple[Pair, ...], int]


@dataclass(frozen=True, eq=False)
class Benchmark:
    """Items of one kind. `group` numbers the word or sentence pairs that the bootstrap keeps whole.

    `reading` says which columns of a user's table were `used` and `unused`, and how many rows were `left_out`.
    `raw` analogies follow the word2vec-PLUS paper's rule: c + b − a without scaling, sought among all the words.
    """

    name: str
    kind: str
    metric: str
    items: pd.DataFrame
    reading: Reading | None = None
    raw: bool = False

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        told = f"; {table_columns.describe(self.reading)}" if self.reading else ""
        return f"Benchmark({self.name!r}, {self.kind}, {len(self):,} items{told})"


def pair_key(first: str, second: str) -> str:
    return "\t".join(sorted([fold(first), fold(second)]))


def build(
    name: str, kind: str, items: pd.DataFrame, metric: str | None = None, reading: Reading | None = None
) -> Benchmark:
    if items.empty:
        raise InputError(f"{name}: holds no items.")
    items = items.reset_index(drop=True)
    keys = list(items["concept"] if "concept" in items else map(pair_key, items["a"], items["b"]))
    if has_two_pairs := "d" in items:
        keys += map(pair_key, items["c"], items["d"])
    groups = pd.factorize(pd.Series(keys))[0]
    items = items.assign(group=groups[: len(items)])
    if has_two_pairs:
        items = items.assign(group2=groups[len(items) :])
    if kind == "analogy" and "category" in items:
        is_syntactic = items["category"].str.match(_SYNTACTIC)
        if is_syntactic.nunique() == 2:  # other names say nothing of grammar or meaning
            items = items.assign(part=is_syntactic.map({True: "syntactic", False: "semantic"}))
    return Benchmark(name, kind, metric or KINDS[kind], items, reading)


def read_benchmark(
    path: files.PathLike | pd.DataFrame,
    kind: str,
    *,
    encoding: str = "utf-8",
    columns: Columns | None = None,
    separator: str | None = None,
) -> Benchmark:
    """Read "similarity" or "sentences" (two texts and a score), "analogy" (four words) or "choice" questions.

    `columns` lists those columns, by name or by position from 0, or maps some roles: {"score": "human"}.
    Options may also follow a path that is a string: "pairs.csv?columns=0+1+3&separator=:".
    """
    require_choice("kind of benchmark", kind, KINDS)
    source = Source(path, columns, separator, encoding).with_typed_options()
    items, reading = _choices(source) if kind == "choice" else _items(source, kind)
    source.note(reading)
    name = Path(str(source)).name
    # Columns typed after the path go into the name, because one run may score two raters of a file.
    if reading and source.columns is not columns:
        name += f" ({', '.join(map(str, reading['used'].values()))})"
    return build(name, kind, items, reading=reading)


def read_scored_pairs(path: files.PathLike, encoding: str = "utf-8", columns: Columns | None = None) -> pd.DataFrame:
    return _items(Source(path, columns, encoding=encoding), "similarity")[0]


def read_analogies(path: files.PathLike, encoding: str = "utf-8") -> pd.DataFrame:
    """Four words a row, under `: category` lines or with a category column. `d` may list answers as `x/y`."""
    return _items(Source(path, encoding=encoding), "analogy")[0]


def read_choices(path: files.PathLike, encoding: str = "utf-8") -> pd.DataFrame:
    """JSON Lines, Turney's SAT blocks, or a table: the stem's two words, each choice's two, the answer's letter."""
    return _choices(Source(path, encoding=encoding))[0]


def _items(source: Source, kind: str) -> tuple[pd.DataFrame, Reading]:
    records, reading, _ = table_columns.read_table(source, _LAYOUTS[kind])
    roles = [role for role in _LAYOUTS[kind].required if role != "score"]
    items: list[list[str | float]] = []
    for line, cells in records:
        if missing := [role for role in roles if not cells[role]]:
            raise InputError(f"{source.at(line)}: {missing[0]} is missing.")
        if kind == "analogy":
            items.append([*(cells[role] for role in roles), cells.get("category") or "all"])
        elif (gold := table_cells.number(cells["score"])) is not None:
            items.append([*(cells[role] for role in roles), gold])
        elif table_columns.NO_VALUE.fullmatch(cells["score"]):
            reading["left_out"] += 1
        else:
            raise InputError(f"{source.at(line)}: the score {cells['score']!r:.40} is not a number.")
    if not items:
        raise InputError(f"{source}: none of its {len(records):,} rows has a score.")
    return pd.DataFrame(items, columns=[*"abcd", "category"] if kind == "analogy" else ["a", "b", "gold"]), reading


def _choices(source: Source) -> tuple[pd.DataFrame, Reading | None]:
    lines = table_cells.lines_of(source)
    if isinstance(source.table, pd.DataFrame) and {"stem", "choice", "answer"} <= set(source.table):
        lines = source.table.to_json(orient="records", lines=True).split("\n")
    numbered = [(number, line.strip()) for number, line in enumerate(lines, 1) if not line.startswith("#")]
    reading = None
    if any(line.startswith("{") for _, line in numbered[:10]):
        questions = [_json_question(source.at(number), line) for number, line in numbered if line]
    elif any(_is_letter(line) for _, line in numbered):
        blocks = (list(block) for is_filled, block in groupby(numbered, lambda pair: bool(pair[1])) if is_filled)
        questions = [
            _question(source.at(block[0][0]), [line.split()[:2] for _, line in block[1:-1]], block[-1][1])
            for block in blocks
        ]
    else:
        questions, reading = _table_questions(source)
    return pd.DataFrame(questions, columns=["a", "b", "choices", "gold"]), reading


def _is_letter(cell: str) -> bool:
    return len(cell) == 1 and cell.isalpha()


def _has_an_answer(cells: list[str]) -> bool:
    """The word "answer" may stand in a question as well as in a header."""
    return _is_letter(cells[-1]) or sum(map(_is_letter, cells)) == 1


def _table_questions(source: Source) -> tuple[list[Question], Reading]:
    """The number of choices may differ from row to row, so the roles are a run of words and then the answer."""
    if isinstance(source.columns, Mapping | str | int):
        raise InputError(f"{source}: columns= must list the stem's, the choices' and the answer's columns.")
    rows, _ = table_cells.read_rows(source, 7)
    start = next((i for i, row in enumerate(rows) if row.width >= 7), 0)
    known = [{column_key(column)} for column in source.columns or () if isinstance(column, str)] or [{"answer"}]
    header = table_columns.find_header([rows[start]], known, _has_an_answer)
    table = table_columns.table_under(source, header, rows, start)
    if source.columns:
        positions = list(map(table.position_of, source.columns))
    else:  # what follows the answer is not a choice
        last = max(table_columns.named(table.names, "answer") or table.filled())
        spare = [i for name in _CATEGORY_NAMES for i in table_columns.named(table.names, name)]
        positions = [*(i for i in range(last) if i not in spare and not table.is_bookkeeping(i)), last]
    questions = []
    for row in table.body:
        *words, answer = [row.cell(i) for i in positions if row.cell(i)] or [""]
        try:
            questions.append(
                _question(source.at(row.line), [words[i : i + 2] for i in range(0, len(words), 2)], answer)
            )
        except InputError as error:
            raise InputError(f"{error} {table.advice(range(1, 8))}") from None
    roles = [*(f"word{place}" for place in range(1, len(positions))), "answer"]
    return questions, table.reading(dict(zip(roles, positions, strict=True)))


def _question(where: str, pairs: Sequence[Sequence[str]], answer: int | str) -> Question:
    """`pairs` holds the stem and then the choices. `answer` is a letter, or a position from 0."""
    if len(pairs) < 3 or not all(
        isinstance(p, list) and len(p) == 2 and all(isinstance(w, str) for w in p) for p in pairs
    ):
        raise InputError(f"{where}: a question needs a stem and at least two choices, of two words each.")
    (a, b), *choices = [(pair[0], pair[1]) for pair in pairs]
    position = ascii_lowercase.find(answer.lower()) if isinstance(answer, str) and len(answer) == 1 else answer
    if not isinstance(position, int) or not 0 <= position < len(choices) or choices[position] == ("no", "choice"):
        raise InputError(
            f"{where}: the answer {answer!r} is not one of the {len(choices)} choices (a table needs its letter)."
        )
    real = [choice for choice in choices if choice != ("no", "choice")]
    return a, b, tuple(real), real.index(choices[position])


def _json_question(where: str, line: str) -> Question:
    try:
        record = json.loads(line)
        pairs, answer = [record["stem"], *record["choice"]], record["answer"]
        answer = int(float(answer)) if str(answer).removesuffix(".0").isdecimal() else answer
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{where}: expected a JSON object with stem, choice and answer.") from None
    return _question(where, pairs, answer)
