"""The text column of a corpus that is a table, as a stream."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from wordplus.errors import InputError
from wordplus.storage.files import File
from wordplus.storage.table_cells import Row, column_key, separator_character, split
from wordplus.storage.table_columns import TITLE_ROWS, find_header, named


def read(file: File, column: str, encoding: str, separator: str | None = None) -> Iterator[tuple[int, str]]:
    """Each row's first line number, and its text."""
    with file.text(encoding) as stream:
        lines = _without_nul(file, stream)
        opening = list(islice(lines, TITLE_ROWS))
        header, separator = _header(file, opening, column, separator_character(separator) if separator else "\t,;")
        width, names, (position,) = len(header.cells), header.cells, named(header.cells, column)
        for line, cells in split(chain(opening[header.line :], lines), separator, width):
            line += header.line
            if width == 1:
                cells = [separator.join(cells)]
            if (width > 1 and cells == names) or not "".join(cells).strip():
                continue
            is_cut = len(cells) < width and cells[-1].startswith('"')
            if is_cut or len(cells) <= position or "".join(cells[width:]).strip():
                raise InputError(
                    f"{file}, line {line}: a quote or separator is out of place "
                    f"({len(cells)} cells under {width} column names)."
                )
            yield line, cells[position]


def _without_nul(file: File, lines: Iterable[str]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            raise InputError(f"{file}, line {number}: holds NUL characters. It is binary, or needs encoding='utf-16'.")
        yield line


def _header(file: File, opening: list[str], column: str, separators: str) -> tuple[Row, str]:
    """The header, under the separator that puts it highest and splits it most."""
    rows = [
        (next(split([line], mark))._replace(line=i), mark) for i, line in enumerate(opening, 1) for mark in separators
    ]
    rows.sort(key=lambda found: (found[0].line, -len(found[0].cells)))
    header = find_header([row for row, _ in rows], [{column_key(column)}], is_data=lambda _: False)
    if header and (count := len(named(header.cells, column))):
        if count > 1:
            raise InputError(f"{file}, line {header.line}: {count} columns are named {column!r}. Rename all but one.")
        return next(found for found in rows if found[0] is header)
    seen = next((row.cells for row, _ in rows if len(row.cells) > 1), [line.strip() for line in opening[:1]])
    raise InputError(
        f"{file}, line 1: no column is named {column!r}. "
        f"The columns found are {', '.join(repr(name[:30]) for name in seen[:30]) or 'none'}. "
        "Name the text column with column='NAME', or with -p column=NAME."
        + ("" if len(seen) > 1 else " If the header is split wrongly, give separator='|' or the like.")
    )
