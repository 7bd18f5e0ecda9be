"""Word pairs in two contexts: CoSimLex, a user's file in its shape, and submission files."""

from pathlib import Path

import pandas as pd

from wordplus.contextual import contexts
from wordplus.errors import InputError, require_choice
from wordplus.storage import downloads, files, paths, provenance, tables

_POSITIONAL = ["word1", "word2", "context1", "context2", "sim1", "sim2"]
_ALIASES = {"simcontext1": "sim1", "simcontext2": "sim2", "score1": "sim1", "score2": "sim2"}


def _named(source: files.PathLike) -> files.PathLike:
    for language in downloads.LANGUAGES:
        if source == f"cosimlex-{language}":
            return downloads.fetch_file(f"cosimlex/cosimlex_{language}.csv")
        if source == f"examples-{language}":
            return paths.bundled("data", "examples", f"{language}.tsv")
    return source


def read_pairs(source: files.PathLike, *, encoding: str = "utf-8") -> pd.DataFrame:
    """A table of word1, word2, context1, context2 and, if the file has gold scores, sim1 and sim2.

    `source` is a file, "cosimlex-LANG" or "examples-LANG". Contexts come back with their <strong> marks;
    the file may leave those out where each word occurs once.
    """
    path = _named(source)
    rows = tables.read_rows(path, 4, encoding)
    keys = [[_ALIASES.get(key, key) for key in map(tables.column_key, row.cells)] for row in rows[:10]]
    header = next((i for i, names in enumerate(keys) if {"context1", "context2"} <= set(names)), None)
    if header is None:
        start = next((i for i, names in enumerate(keys) if len(names) >= 4), 0)
        has_scores = any(tables.number(row.cell(4)) is not None for row in rows)
        names, rows = _POSITIONAL[: 6 if has_scores else 4], rows[start:]
    else:
        names, rows = keys[header], rows[header + 1 :]
    if not rows or ("sim1" in names) != ("sim2" in names):
        raise InputError(
            f"{path}: needs rows under word1, word2, context1, context2, and both or neither of sim1, sim2."
        )
    records = []
    for position, row in enumerate(rows, 1):
        try:
            if len(row.cells) > len(names) and (header is not None or len(row.cells) != len(rows[0].cells)):
                raise InputError("too many cells. Quote any text that holds the separator.")
            records.append(_record({name: row.cell(i) for i, name in enumerate(names)}))
        except InputError as error:
            raise InputError(f"{path}, line {row.line} (row {position}): {error}") from None
    provenance.note("data", Path(path).name, files.sha256(files.existing(path)))
    return pd.DataFrame(records)


def _record(cells: dict[str, str]) -> dict[str, str | float]:
    marked = {}
    for name in ("context1", "context2"):
        forms = [cells.get(f"{word}{name}") or cells.get(word, "") for word in ("word1", "word2")]
        try:
            has_marks = contexts.TAG.search(cells[name]) or not all(forms)
            marked[name] = contexts.parse(cells[name]) if has_marks else contexts.locate(cells[name], forms)
        except InputError as error:
            raise InputError(f"in {name}, {error}") from None
    first, second = marked["context1"].words
    record: dict[str, str | float] = {"word1": cells.get("word1") or first, "word2": cells.get("word2") or second}
    record |= {name: context.marked() for name, context in marked.items()}
    for name in ("sim1", "sim2") if "sim1" in cells else ():
        if (score := tables.number(cells[name])) is None:
            raise InputError(f"{name} is {cells[name]!r:.40}, not a number.")
        record[name] = score
    return record


def write_submission(predictions: pd.DataFrame, folder: files.PathLike, language: str) -> list[Path]:
    """The two files that the shared task's scorer reads, with rows in the input's order."""
    if not language.isalpha():
        require_choice("language", language, downloads.LANGUAGES)
    if missing := int(predictions["change"].isna().sum()):
        raise InputError(f"{missing} of {len(predictions)} rows have no prediction, and a submission needs them all.")
    written = []
    for subtask, columns in [(1, ["change"]), (2, ["sim_context1", "sim_context2"])]:
        written.append(Path(folder) / f"results_subtask{subtask}_{language}.tsv")
        with files.atomic(written[-1]) as scratch:
            predictions[columns].to_csv(scratch, sep="\t", index=False, lineterminator="\n")
    return written
