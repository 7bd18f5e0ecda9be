"""The text column of a corpus that is a table, as a stream."""

import csv
from collections.abc import Iterator
from itertools import chain, islice

from wordplus.errors import InputError
from wordplus.storage.files import File
from wordplus.storage.table_cells import separator_character, split
from wordplus.storage.table_columns import TITLE_ROWS, named


def read(file: File, column: str, encoding: str, separator: str | None = None) -> Iterator[tuple[int, str]]:
    """Each row's first line number, and its text."""
    with file.text(encoding) as stream:
        opening = list(islice(stream, TITLE_ROWS))
        title_rows, separator = _header(file, opening, column, separator_character(separator) if separator else "\t,;")
        rows = split(chain(["\n"] * title_rows, opening[title_rows:], stream), separator, file)
        header_line, names = next(islice(rows, title_rows, None))
        found = named(dict(enumerate(names)), column)
        if len(found) != 1:
            raise InputError(f"{file}, line {header_line}: {len(found)} columns are named {column!r}, not one.")
        for line, cells in rows:
            if found[0] == len(names) - 1 > 0:  # only there can a separator at a row's end hide no text
                cells = cells[: len(names)] + [cell for cell in cells[len(names) :] if cell.strip()]
            if not "".join(cells).strip() or (len(names) > 1 and cells == names):
                continue
            if len(names) == 1:
                yield line, separator.join(cells)
            elif found[0] < len(cells) <= len(names):
                yield line, cells[found[0]]
            else:
                raise InputError(
                    f"{file}, line {line}: a quote or separator is out of place "
                    f"({len(cells)} cells under {len(names)} column names)."
                )


def _header(file: File, opening: list[str], column: str, separators: str) -> tuple[int, str]:
    """How many lines stand above the first that names the column, and the separator that splits that line most."""
    for title_rows, line in enumerate(opening):
        if "\0" in line:
            raise InputError(f"{file}: holds NUL characters. It is binary, or needs encoding='utf-16'.")
        splits = {mark: next(csv.reader([line[:100_000]], delimiter=mark)) for mark in separators}
        fitting = [mark for mark, names in splits.items() if named(dict(enumerate(names)), column)]
        if fitting:
            return title_rows, max(fitting, key=lambda mark: len(splits[mark]))
    raise InputError(
        f"{file}: no column is named {column!r}. The file begins {''.join(opening[:1]).strip()[:300]!r}. "
        "Name the text column with column='NAME', or with -p column=NAME. If a row is split wrongly, give separator=."
    )
