"""Benchmarks of four kinds, read from a user's files or the published ones."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase

import pandas as pd

from wordplus.errors import InputError, require_choice
from wordplus.static.space import fold
from wordplus.storage import files, provenance, tables
from wordplus.storage.tables import Row

KINDS = {"similarity": "Spearman", "sentences": "Pearson", "analogy": "accuracy", "choice": "accuracy"}
_SCORE_NAMES = (
    "score",
    "gold",
    "similarity",
    "sim",
    "rating",
    "relatedness",
    "humanmean",
    "simlex999",
    "mean",
    "label",
)
_TEXT_NAMES = ("word", "sentence", "text", "term", "w", "s")
_ANALOGY_HEADERS = (["a", "b", "c", "d"], ["word1", "word2", "word3", "word4"], ["word1", "word2", "word3", "target"])
_FAILED_SCORE = re.compile(r"|n/?a|#.*|nan|null|none|inf|[-+?.,]*(\d.*)?|\D*[\s~<>]\d[\d.,]*", re.IGNORECASE)

Pair = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Benchmark:
    """Items of one kind. `group` numbers the word or sentence pairs that the bootstrap keeps whole."""

    name: str
    kind: str
    metric: str
    items: pd.DataFrame

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        return f"Benchmark({self.name!r}, {self.kind}, {len(self):,} items)"


def pair_key(first: str, second: str) -> str:
    return "\t".join(sorted([fold(first), fold(second)]))


def build(name: str, kind: str, items: pd.DataFrame, metric: str | None = None) -> Benchmark:
    if items.empty:
        raise InputError(f"{name}: holds no items.")
    items = items.reset_index(drop=True)
    keys = list(map(pair_key, items["a"], items["b"]))
    if kind == "analogy":
        keys += map(pair_key, items["c"], items["d"])
    groups = pd.factorize(pd.Series(keys))[0]
    items = items.assign(group=groups[: len(items)])
    if kind == "analogy":
        items = items.assign(group2=groups[len(items) :])
    return Benchmark(name, kind, metric or KINDS[kind], items)


def read_benchmark(
    path: files.PathLike, kind: str, *, encoding: str = "utf-8", columns: Sequence[str | int] | None = None
) -> Benchmark:
    """Read "similarity" or "sentences" (two texts and a score), "analogy" (four words) or "choice" questions.

    `columns` names the two texts and the score, or numbers them from 0, where the file leaves that open.
    """
    require_choice("kind of benchmark", kind, KINDS)
    if kind == "analogy":
        items = read_analogies(path, encoding)
    elif kind == "choice":
        items = read_choices(path, encoding)
    else:
        items = read_scored_pairs(path, encoding, columns)
    provenance.note("data", Path(path).name, files.sha256(files.existing(path)))
    return build(Path(path).name, kind, items)


def read_scored_pairs(
    path: files.PathLike, encoding: str = "utf-8", columns: Sequence[str | int] | None = None
) -> pd.DataFrame:
    rows = tables.read_rows(path, 3, encoding)
    has_score = (len(row.cells) >= 3 and any(tables.number(cell) is not None for cell in row.cells) for row in rows)
    start = next((i for i, found in enumerate(has_score) if found), None)
    if start is None:
        raise InputError(
            f"{path}, line {rows[0].line}: expected rows of two texts and a numeric score, and found none."
        )
    wide = [i for i in range(start) if len(rows[i].cells) >= 3]
    named = [i for i in wide if {f"{name}1" for name in _TEXT_NAMES} & set(map(tables.column_key, rows[i].cells))]
    wide = named[:1] or wide
    header = rows[wide[-1]] if wide else None
    first, second, score = _locate(path, header, rows[start:], columns)
    # What stands above the first score is a title or header, unless it looks like a row that lost its score.
    lost = [i for i in range(start) if rows[i].cell(second) and _FAILED_SCORE.fullmatch(rows[i].cell(score))]
    lost = [i for i in lost if not wide or i >= wide[-1]]
    start = min([start, *lost, *([wide[-1] + 1] if wide else [])])
    records = []
    for row in rows[start:]:
        if header and row.cells == header.cells and row is not header:
            continue
        gold = tables.number(row.cell(score))
        surplus = row.cells[max(len(header.cells) if header else 0, first + 1, second + 1, score + 1) :]
        if columns is None and any(header or tables.number(cell) is not None for cell in surplus):
            raise InputError(f"{path}, line {row.line}: too many cells. Quote any text or number that holds a comma.")
        if gold is None or not row.cell(first) or not row.cell(second):
            found = f"the score {row.cell(score)!r:.40} is not a number" if gold is None else "a text is missing"
            raise InputError(f"{path}, line {row.line}: {found}.")
        records.append((row.cell(first), row.cell(second), gold))
    return pd.DataFrame(records, columns=["a", "b", "gold"])


def _locate(
    path: files.PathLike, header: Row | None, rows: list[Row], columns: Sequence[str | int] | None
) -> tuple[int, int, int]:
    """The positions of the two texts and the score."""
    names = [tables.column_key(cell) for cell in header.cells] if header else []
    if columns is not None:
        missing = [column for column in columns if isinstance(column, str) and tables.column_key(column) not in names]
        if missing or len(columns) != 3:
            raise InputError(f"{path}: columns= needs two texts and a score among {names}, not {list(columns)}.")
        first, second, score = (names.index(tables.column_key(c)) if isinstance(c, str) else c for c in columns)
        return first, second, score
    filled = [
        i for i in range(max(len(row.cells) for row in rows)) if 2 * sum(bool(r.cell(i)) for r in rows) >= len(rows)
    ]
    numeric = [i for i in filled if 2 * sum(tables.number(row.cell(i)) is not None for row in rows) >= len(rows)]
    named_texts = (
        [names.index(f"{n}1"), names.index(f"{n}2")] for n in _TEXT_NAMES if {f"{n}1", f"{n}2"} <= set(names)
    )
    texts = next(named_texts, [i for i in filled if i not in numeric])
    scores = [names.index(name) for name in _SCORE_NAMES if name in names][:1] or numeric
    if len(texts) != 2 or len(scores) != 1:
        raise InputError(
            f"{path}, line {rows[0].line}: expected two text columns and one score, but found {len(texts)} and "
            f"{len(scores)}. Add a header (word1, word2, score), or choose with columns=."
        )
    return texts[0], texts[1], scores[0]


def _after_title(rows: list[Row], width: int) -> Iterable[Row]:
    """Rows from the first full one or `: category` line on. Shorter ones above it are a title."""
    start = next((i for i, row in enumerate(rows) if len(row.cells) >= width or row.cells[0].startswith(":")), 0)
    return rows[start:]


def read_analogies(path: files.PathLike, encoding: str = "utf-8") -> pd.DataFrame:
    """Four words a row, under `: category` lines or with a category column. `d` may list answers as `x/y`."""
    rows = tables.read_rows(path, 4, encoding)
    positions, category_at, category, records = [0, 1, 2, 3], 4, "all", []
    for i, row in enumerate(rows[:10]):
        names = [tables.column_key(cell) for cell in row.cells]
        if header := next((header for header in _ANALOGY_HEADERS if set(header) <= set(names)), None):
            positions, rows = [names.index(name) for name in header], rows[i + 1 :]
            category_at = next((names.index(n) for n in ("category", "relation", "section") if n in names), len(names))
            break
        if row.cells[0].startswith(":") and len(rows[0].cells) != 4:
            rows = rows[i:]
            break
    for row in _after_title(rows, 4):
        if row.cells[0].startswith(":") and len(row.cells) == 1:
            category = row.cells[0].lstrip(": ")
        elif all(words := [row.cell(i) for i in positions]) and len(row.cells) <= max(*positions, category_at) + 1:
            records.append([*words, row.cell(category_at) or category])
        else:
            raise InputError(f"{path}, line {row.line}: an analogy needs four words, not {sum(map(bool, row.cells))}.")
    return pd.DataFrame(records, columns=["a", "b", "c", "d", "category"])


def read_choices(path: files.PathLike, encoding: str = "utf-8") -> pd.DataFrame:
    """JSON Lines, Turney's SAT blocks, or a table: the stem's two words, each choice's two, the answer's letter."""
    lines = [] if Path(path).suffix.lower() == ".xlsx" else tables.read_lines(path, encoding)
    numbered = [(number, line.strip()) for number, line in enumerate(lines, 1) if not line.startswith("#")]
    if any(line.startswith("{") for _, line in numbered[:10]):
        questions = [_json_question(path, number, line) for number, line in numbered if line]
    elif any(len(line) == 1 and line.isalpha() for _, line in numbered):
        questions = list(_block_questions(path, numbered))
    else:
        rows = list(_after_title(tables.read_rows(path, 7, encoding), 7))
        rows = rows[1:] if tables.column_key(rows[0].cells[-1]) == "answer" else rows
        cells = [(row.line, [cell for cell in row.cells if cell]) for row in rows]
        questions = [
            _question(path, n, [c[i : min(i + 2, len(c) - 1)] for i in range(0, len(c) - 1, 2)], c[-1])
            for n, c in cells
        ]
    return pd.DataFrame(questions, columns=["a", "b", "choices", "gold"])


Question = tuple[str, str, tuple[Pair, ...], int]


def _question(path: files.PathLike, line: int, pairs: Sequence[Sequence[str]], answer: int | str) -> Question:
    """`pairs` holds the stem and then the choices. `answer` is a letter, or a position from 0."""
    if len(pairs) < 3 or not all(
        isinstance(p, list) and len(p) == 2 and all(isinstance(w, str) for w in p) for p in pairs
    ):
        raise InputError(f"{path}, line {line}: a question needs a stem and at least two choices, of two words each.")
    (a, b), *choices = [(pair[0], pair[1]) for pair in pairs]
    position = ascii_lowercase.find(answer.lower()) if isinstance(answer, str) and len(answer) == 1 else answer
    if not isinstance(position, int) or not 0 <= position < len(choices) or choices[position] == ("no", "choice"):
        raise InputError(
            f"{path}, line {line}: the answer {answer!r} is not one of the {len(choices)} choices "
            "(a table needs its letter)."
        )
    real = [choice for choice in choices if choice != ("no", "choice")]
    return a, b, tuple(real), real.index(choices[position])


def _json_question(path: files.PathLike, number: int, line: str) -> Question:
    try:
        record = json.loads(line)
        pairs, answer = [record["stem"], *record["choice"]], record["answer"]
        answer = int(float(answer)) if str(answer).removesuffix(".0").isdecimal() else answer
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path}, line {number}: expected a JSON object with stem, choice and answer.") from None
    return _question(path, number, pairs, answer)


def _block_questions(path: files.PathLike, numbered: list[tuple[int, str]]) -> Iterable[Question]:
    block: list[str] = []
    for number, line in [*numbered, (numbered[-1][0] + 1, "")]:
        if line:
            block.append(line)
        elif block:
            yield _question(path, number - len(block), [text.split()[:2] for text in block[1:-1]], block[-1])
            block = []
