"""Word pairs in two contexts: CoSimLex, a user's file in its shape, and submission files."""

import warnings
from dataclasses import replace
from pathlib import Path

import pandas as pd

from wordplus.contextual import contexts
from wordplus.errors import InputError, require_choice
from wordplus.storage import downloads, files, paths, table_columns
from wordplus.storage.table_cells import Columns, Source, number

_TEXTS, _SCORES = ("word1", "word2", "context1", "context2"), ("sim1", "sim2")
_FORMS = ("word1context1", "word2context1", "word1context2", "word2context2")  # as inflected in each context
_LAYOUT = table_columns.Layout(
    {role: [] for role in _TEXTS}
    | {f"sim{k}": [f"simcontext{k}", f"score{k}"] for k in (1, 2)}
    | {role: [] for role in _FORMS},
    required=("context1", "context2"),
    shapes=(_TEXTS, _TEXTS + _SCORES),
    numbers=_SCORES,
    is_open_ended=True,
)


def _named(source: files.PathLike) -> files.PathLike:
    for language in downloads.LANGUAGES:
        if source == f"cosimlex-{language}":
            return downloads.fetch_file(f"cosimlex/cosimlex_{language}.csv")
        if source == f"examples-{language}":
            return paths.bundled("data", "examples", f"{language}.tsv")
    return source


def read_pairs(
    source: files.PathLike | pd.DataFrame,
    *,
    encoding: str = "utf-8",
    columns: Columns | None = None,
    separator: str | None = None,
) -> pd.DataFrame:
    """A table of word1, word2, context1, context2 and, if the file has gold scores, sim1 and sim2.

    `source` is a file, a DataFrame, "cosimlex-LANG" or "examples-LANG". Contexts come back with their <strong> marks;
    the file may leave those out where each word occurs once. The options are those of `read_benchmark`, and
    `attrs["reading"]` says which columns were used.
    """
    given = Source(source, columns, separator, encoding).with_typed_options()
    table = replace(given, table=_named(given.table)) if isinstance(given.table, str) else given
    rows, reading, spare = table_columns.read_table(table, _LAYOUT)
    scores = [role for role in _SCORES if role in reading["used"]]
    if len(scores) == 1:
        raise InputError(f"{table}: needs both or neither of sim1 and sim2; {table_columns.describe(reading)}.")
    if not scores and len(spare) >= 2:
        first, second = spare[:2]
        mapping = table.how_to("columns", {"sim1": first, "sim2": second}, f"sim1:{first}+sim2:{second}")
        message = f"{table}: read without scores; unused: {', '.join(map(repr, spare))}. To map two, give {mapping}."
        warnings.warn(message, stacklevel=2)
    records = []
    for position, (line, cells) in enumerate(rows, 1):
        try:
            records.append(_record(cells))
        except InputError as error:
            row = "" if isinstance(source, pd.DataFrame) else f" (row {position})"
            raise InputError(f"{table.at(line)}{row}: {error}") from None
    table.note(reading)
    pairs = pd.DataFrame(records)
    pairs.attrs["reading"] = reading
    return pairs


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
        if (score := number(cells[name])) is None:
            raise InputError(f"{name} is {cells[name]!r:.40}, not a number.")
        record[name] = score
    return record


def write_submission(predictions: pd.DataFrame, folder: files.PathLike, language: str) -> list[Path]:
    """The two files that the shared task's scorer reads, with rows in the input's order.

    The scorer wants a folder for each subtask, so copies go into res1/ and res2/, as in the task's kit.
    """
    if not language.isalpha():
        require_choice("language", language, downloads.LANGUAGES)
    if missing := int(predictions["change"].isna().sum()):
        raise InputError(f"{missing} of {len(predictions)} rows have no prediction, and a submission needs them all.")
    written = []
    for subtask, columns in [(1, ["change"]), (2, ["sim_context1", "sim_context2"])]:
        written.append(Path(folder) / f"results_subtask{subtask}_{language}.tsv")
        for path in (written[-1], Path(folder) / f"res{subtask}" / written[-1].name):
            with files.atomic(path) as scratch:
                predictions[columns].to_csv(scratch, sep="\t", index=False, lineterminator="\n")
    return written
