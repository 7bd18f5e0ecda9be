"""The text column of a corpus that is a table, as a stream."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from wordplus.errors import InputError
from wordplus.storage.files import File
from wordplus.storage.table_cells import Row, column_key, separator_character, split

_TITLE_LINES = 10


def read(file: File, column: str, encoding: str, separator: str | None = None) -> Iterator[tuple[int, str]]:
    """Each row's first line number, and its text."""
    with file.text(encoding) as stream:
        lines = _without_nul(file, stream)
        opening = list(islice(lines, _TITLE_LINES))
        header, separator, position = _find_header(file, opening, column, separator)
        width, names = len(header.cells), header.cells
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


def _find_header(file: File, opening: list[str], column: str, separator: str | None) -> tuple[Row, str, int]:
    """The first line that names the column, its separator, and the column's position."""
    separators = separator_character(separator) if separator else "\t,;"
    seen: list[str] = []
    for number, line in enumerate(opening, 1):
        splits = [(next(split([line], mark)).cells, mark) for mark in separators]
        names, mark = max(splits, key=lambda found: (bool(_matches(found[0], column)), len(found[0])))
        if len(found := _matches(names, column)) > 1:
            raise InputError(f"{file}, line {number}: {len(found)} columns are named {column!r}. Rename all but one.")
        if found:
            return Row(number, names), mark, found[0]
        seen = seen if len(seen) > 1 else names
    listed = ", ".join(repr(name[:30]) for name in seen[:30]) or "none"
    raise InputError(
        f"{file}, line 1: no column is named {column!r}. The columns found are {listed}. "
        "Name the text column with column='NAME', or with -p column=NAME."
        + ("" if len(seen) > 1 else " If the header is split wrongly, give separator='|' or the like.")
    )


def _matches(names: list[str], column: str) -> list[int]:
    exact = [i for i, name in enumerate(names) if name.strip() == column]
    return exact or [i for i, name in enumerate(names) if column_key(name) == column_key(column) != ""]
