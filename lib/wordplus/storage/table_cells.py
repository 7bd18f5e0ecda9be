"""A table as people save it, split into rows of cells. `table_columns` then says what the columns mean."""

from __future__ import annotations

import csv
import os
import re
import unicodedata
import zipfile
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pandas as pd

from wordplus.errors import InputError, require_choice
from wordplus.storage import files, provenance

MAX_TABLE_CHARACTERS = 200_000_000
MAX_QUOTED_CHARACTERS = 10_000_000  # how far to look for a closing quote
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)
_SEPARATORS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}

Columns = Sequence[str | int] | Mapping[str, str | int]


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""

    @property
    def width(self) -> int:
        """Without empty cells at the end."""
        return next((i for i in range(len(self.cells), 0, -1) if self.cells[i - 1]), 0)


@dataclass(frozen=True, eq=False)
class Source:
    """A table, and the user's options for reading it."""

    table: files.PathLike | pd.DataFrame
    columns: Columns | None = None
    separator: str | None = None
    encoding: str = "utf-8"

    def __str__(self) -> str:
        return "DataFrame" if isinstance(self.table, pd.DataFrame) else str(self.table)

    def at(self, line: int) -> str:
        return f"{self}, {'row' if isinstance(self.table, pd.DataFrame) else 'line'} {line}"

    def how_to(self, option: str, value: object, typed: str) -> str:
        after_path = "" if isinstance(self.table, pd.DataFrame) else f", or '{self}?{option}={typed}' in -p and plans"
        return f"{option}={value!r}{after_path}"

    def note(self, reading: object) -> None:
        if not isinstance(self.table, pd.DataFrame):
            provenance.note("data", Path(self.table).name, files.sha256(files.existing(self.table)))
            provenance.note("tables", Path(self.table).name, reading)

    def with_typed_options(self) -> Source:
        """Obey the options in `pairs.csv?columns=0+1+3&separator=:`, unless a file has that very name."""
        if not isinstance(self.table, str | os.PathLike | pd.DataFrame):
            raise InputError(f"A table is a path or a DataFrame, not a {type(self.table).__name__}.")
        if not isinstance(self.table, str) or not (typed := re.fullmatch(r"(.+?)\?(\w+=.*)", self.table)):
            return self
        if os.path.exists(os.path.expanduser(self.table)):  # noqa: PTH110, PTH111 (Path's raises on a long name)
            return self
        source = replace(self, table=typed[1])
        for option, _, value in (part.partition("=") for part in typed[2].split("&")):
            require_choice("table option", option, ["columns", "separator", "encoding"])
            source = replace(source, **{option: _typed_columns(value) if option == "columns" else unquote(value)})  # type: ignore[arg-type]
        return source


def _typed_columns(text: str) -> Columns:
    parts = [part.rpartition(":") for part in text.split("+")]
    columns = [int(name) if re.fullmatch(r"-?\d{1,9}", name) else unquote(name) for _, _, name in parts]
    roles = [role for role, _, _ in parts]
    return dict(zip(roles, columns, strict=True)) if all(roles) else columns


def number(cell: str) -> float | None:
    """The cell's value, with a decimal point or comma. The words nan and inf are not numbers."""
    cell = cell.replace("\N{MINUS SIGN}", "-")
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def column_key(name: str) -> str:
    """A column's name without case, spaces or punctuation: `Word 1` is `word1`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name).lower())


def separator_character(name: str) -> str:
    separator = _SEPARATORS.get(name, name)
    if not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"A separator is one character, or tab, comma, semicolon or space, not {name!r}.")
    return separator


def read_lines(path: files.PathLike, encoding: str = "utf-8") -> list[str]:
    with files.single_file(path).text(encoding) as stream:
        text = stream.read(MAX_TABLE_CHARACTERS + 1)
    if len(text) > MAX_TABLE_CHARACTERS:
        raise InputError(f"{path}: over the limit of {MAX_TABLE_CHARACTERS:,} characters for a table.")
    if "\0" in text:
        raise InputError(f"{path}, line 1: holds NUL characters. It is binary, or needs encoding='utf-16'.")
    return text.split("\n")


def lines_of(source: Source) -> list[str]:
    """Empty for a DataFrame or a workbook."""
    if isinstance(source.table, pd.DataFrame) or Path(source.table).suffix.lower() == ".xlsx":
        return []
    try:
        return read_lines(source.table, source.encoding)
    except InputError as error:
        hint = f" In -p and plans, write '{source}?encoding=NAME'." if "encoding=" in str(error) else ""
        raise InputError(f"{error}{hint}") from None


def split(lines: Iterable[str], separator: str, width: int = 0) -> Iterator[Row]:
    """A stream of rows. One that is valid CSV is read as CSV; in any other, quotes are text.

    `width` is the number of cells that a row should have, where that is known.
    """
    csv.field_size_limit(2**31 - 1)
    unread = (" ".join(line.split()) if separator == " " else line.rstrip("\n") for line in lines)
    ahead: deque[str] = deque()

    def upcoming() -> Iterator[str]:
        yield from ahead
        for line in unread:
            ahead.append(line)
            yield line

    position = 1
    while (line := next(upcoming(), None)) is not None:
        quoted = _quoted_row(upcoming, separator) if '"' in line else None
        cells, spanned = quoted or (line.split(separator), [line])
        if quoted and separator == "\t" and _has_stray_quotes(cells, spanned, width):
            cells, spanned = line.split(separator), [line]
        yield Row(position, cells)
        position += len(spanned)
        for _ in spanned:
            ahead.popleft()


def _quoted_row(upcoming: Callable[[], Iterator[str]], separator: str) -> tuple[list[str], list[str]] | None:
    """The next row's cells and lines. A second try allows R's \\" and spaces after a closing quote."""

    def feed(spanned: list[str], is_lenient: bool) -> Iterator[str]:
        size = 0
        for line in upcoming():
            spanned.append(line)
            if is_lenient:
                line = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', line.replace('\\"', '""'))
            yield line + "\n"
            if (size := size + len(line) + 1) > MAX_QUOTED_CHARACTERS:
                return

    for is_lenient in (False, True):
        spanned: list[str] = []
        reader = csv.reader(feed(spanned, is_lenient), delimiter=separator, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            return next(reader), spanned
    return None


def _has_stray_quotes(cells: list[str], lines: list[str], width: int) -> bool:
    """Tab-separated files are often unquoted. Two quotes then pair up by chance, and swallow cells or whole rows."""
    if width < 2 or not any("\t" in cell for cell in cells):
        return False
    rows = [line.split("\t") for line in lines if line.strip()]
    # Rows of one table have their numbers in the same places. Beside two texts, an empty cell is a missing score.
    first, last = (
        [number(cell) is not None if cell else width > 2 or None for cell in row[:width]] for row in (rows[0], rows[-1])
    )
    return len(cells) != width or (len(rows) > 1 and min(map(len, rows)) >= width and first == last)


def read_rows(source: Source, min_width: int, names: Collection[str] = ()) -> tuple[list[Row], str | None]:
    """Rows without blank ones and `#` comments, and the separator if there is one. A header may hold `names`."""
    separator, found = None, None
    if isinstance(source.table, pd.DataFrame):
        found = _frame_rows(source.table)
    elif lines := lines_of(source):
        if declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*', lines[0]):  # Excel's
            lines[0] = ""
        chosen = source.separator or (declared and declared[1])
        separator, width = _shape(lines, separator_character(chosen) if chosen else "\t;, ", min_width, names)
        found = (
            Row(row.line, [line])
            if (line := lines[row.line - 1]).startswith(("# ", ": ")) and (separator == " " or row.width < min_width)
            else row
            for row in split(lines, separator, width)
        )
    else:
        found = _sheet_rows(source.table)
    rows = [Row(line, [unicodedata.normalize("NFC", cell).strip() for cell in cells]) for line, cells in found]
    rows = [row for row in rows if any(row.cells) and not (row.cells[0].startswith("#") and row.width < min_width)]
    if not rows:
        raise InputError(f"{source}: holds no rows.")
    margin = min(next(i for i, cell in enumerate(row.cells) if cell) for row in rows)
    return [Row(row.line, row.cells[margin:]) for row in rows] if margin else rows, separator


def _shape(lines: list[str], separators: str, min_width: int, names: Collection[str]) -> tuple[str, int]:
    """The separator that splits a known header, or else gives most rows one sufficient width; and that width."""
    sample = [line for line in lines[:500] if line.strip() and not line.startswith(("# ", ": "))]
    fits = []
    for separator in separators:
        rows = [row.cells for row in split(sample, separator)]
        widths = Counter(len(cells) for cells in rows if len(cells) >= min_width)
        width, agreeing = widths.most_common(1)[0] if widths else (0, 0)
        has_header = any(sum(column_key(cell) in names for cell in cells) >= 2 for cells in rows[:10])
        is_usual = 2 * widths.total() >= len(rows)
        if separator == " ":  # prose always holds spaces, often commas, and hardly ever tabs
            rank = 2 * (is_usual and width == min_width)
        else:
            is_even = len({len(cells) for cells in rows}) == 1 and len(rows[0]) > 1
            rank = 5 if has_header else 4 if is_usual and separator == "\t" else 3 if is_usual else int(is_even)
        fits.append(((rank, agreeing), separator, width))
    return max(fits, key=lambda fit: fit[0])[1:]


def _frame_rows(frame: pd.DataFrame) -> Iterator[Row]:
    """Rows count from 1, which leaves 0 for the header. pandas numbers the columns of a table that has none."""
    if not all(isinstance(name, int) for name in frame.columns):
        yield Row(0, [str(name) for name in frame.columns])
    for position, values in enumerate(frame.astype(object).where(frame.notna(), "").to_numpy(), 1):
        yield Row(position, [str(value) for value in values])


def _sheet_rows(path: files.PathLike) -> Iterator[Row]:
    import openpyxl

    try:
        with files.existing(path).open("rb") as stream:
            sheet = openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets[0]
            for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
                yield Row(line, ["" if value is None else str(value) for value in values])
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise InputError(f"{path}: not a readable .xlsx workbook ({error}).") from error
