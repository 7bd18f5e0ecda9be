"""Word pairs in two contexts: CoSimLex, a user's file in its shape, and submission files."""

from pathlib import Path

import pandas as pd

from wordplus.contextual import contexts
from wordplus.errors import InputError, require_choice
from wordplus.storage import downloads, files, paths, table_columns
from wordplus.storage.table_cells import Columns, number, table_file

_WORDS = ("word1", "word2")
_CONTEXTS = ("context1", "context2")
_SCORES = ("sim1", "sim2")
_FORMS = ("word1context1", "word2context1", "word1context2", "word2context2")  # as inflected in each context
_LAYOUT = table_columns.Layout(
    {role: [] for role in _WORDS + _CONTEXTS}
    | {"sim1": ["simcontext1", "score1"], "sim2": ["simcontext2", "score2"]}
    | {role: [] for role in _FORMS},
    required=_CONTEXTS,
    shapes=(_WORDS + _CONTEXTS + _SCORES, _WORDS + _CONTEXTS, _CONTEXTS),
    numbers=_SCORES,
)


def _named(source: str) -> files.PathLike:
    name, _, language = source.partition("-")
    if name == "cosimlex" and language in downloads.LANGUAGES:
        return downloads.fetch_file(f"cosimlex/cosimlex_{language}.csv")
    if name == "examples" and language in downloads.LANGUAGES:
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
    if isinstance(source, str):
        source = _named(source)
    records, reading = table_columns.read_table(table_file(source, columns, separator, encoding), _LAYOUT, _record)
    pairs = pd.DataFrame(records)
    pairs.attrs["reading"] = reading
    return pairs


def _record(cells: dict[str, str]) -> dict[str, str | float]:
    record: dict[str, str | float] = {word: cells.get(word, "") for word in _WORDS}
    for name in _CONTEXTS:
        forms = [cells.get(word + name) or cells.get(word, "") for word in _WORDS]
        try:
            has_marks = contexts.TAG.search(cells[name]) or not all(forms)
            context = contexts.parse(cells[name]) if has_marks else contexts.locate(cells[name], forms)
        except InputError as error:
            raise InputError(f"in {name}, {error}") from None
        record[name] = context.marked()
        for word, marked in zip(_WORDS, context.words, strict=True):
            record[word] = record[word] or marked
    if cells.keys() & _SCORES:
        for name in _SCORES:
            if (score := number(cells.get(name, ""))) is None:
                raise InputError(
                    f"{name} is {cells.get(name, 'missing')!r:.40}. Give numbers for both scores or neither."
                )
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
