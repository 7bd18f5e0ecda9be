"""Small tables as people save them, and tables that are safe to open in a spreadsheet."""

from __future__ import annotations

import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from wordplus.errors import InputError
from wordplus.storage import files

MAX_TABLE_CHARACTERS = 200_000_000
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)
_WRITTEN_NUMBER = r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:e[-+][0-9]{2,3})?|inf)"
_FORMULA = re.compile(r"^(?='*[=+\-@\t\r])")
_ESCAPED_FORMULA = re.compile(r"^'(?='*[=+\-@\t\r])")


class Row(NamedTuple):
    line: int
    cells: list[str]  # stripped, with composed accents, and without empty cells at the end

    def cell(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""


def number(cell: str) -> float | None:
    """The cell's value, with a decimal point or comma. The words nan and inf are not numbers."""
    cell = cell.replace("\N{MINUS SIGN}", "-")
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def column_key(name: str) -> str:
    """A column's name without case, spaces or punctuation: `Word 1` is `word1`."""
    return re.sub(r"[\W_]", "", name.lower())


def read_lines(path: files.PathLike, encoding: str = "utf-8") -> list[str]:
    with files.single_file(path).text(encoding) as stream:
        text = stream.read(MAX_TABLE_CHARACTERS + 1)
    if len(text) > MAX_TABLE_CHARACTERS:
        raise InputError(f"{path}: over the limit of {MAX_TABLE_CHARACTERS:,} characters for a table.")
    if "\0" in text:
        raise InputError(f"{path}, line 1: holds NUL characters. It is binary, or needs encoding='utf-16'.")
    return text.split("\n")


def read_rows(path: files.PathLike, min_columns: int, encoding: str = "utf-8") -> list[Row]:
    """The rows of a workbook's first sheet or of delimited text, without blank rows and `#` comments."""
    is_workbook = Path(path).suffix.lower() == ".xlsx"
    found = _sheet_rows(path) if is_workbook else _text_rows(read_lines(path, encoding), min_columns)
    rows = []
    for line, raw_cells in found:
        cells = [unicodedata.normalize("NFC", cell).strip() for cell in raw_cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not (len(cells) < min_columns and cells[0].startswith("#")):
            rows.append(Row(line, cells))
    if not rows:
        raise InputError(f"{path}: holds no rows.")
    margin = min(next(i for i, cell in enumerate(row.cells) if cell) for row in rows)
    return [Row(row.line, row.cells[margin:]) for row in rows]


def _sheet_rows(path: files.PathLike) -> Iterator[tuple[int, list[str]]]:
    import openpyxl

    try:
        with files.existing(path).open("rb") as stream:
            sheet = openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets[0]
            for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
                yield line, ["" if value is None else str(value) for value in values]
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise InputError(f"{path}: not a readable .xlsx workbook ({error}).") from error


def _split(line: str, delimiter: str) -> list[str]:
    """Only a cell that is quoted from end to end loses its quotes; any other quote is text."""
    if delimiter == " ":
        return line.split()
    if '"' not in line:
        return line.split(delimiter)
    cells = re.finditer(rf' *"((?:[^"]|"")*)" *{delimiter}|([^{delimiter}]*){delimiter}', line + delimiter)
    return [cell[2] if cell[1] is None else cell[1].replace('""', '"') for cell in cells]


def _shape(lines: Sequence[str], min_columns: int) -> tuple[str, int]:
    """The delimiter that gives most lines one sufficient width, and that width."""
    sample = [line for line in lines[:500] if line.strip() and not line.startswith(("# ", ": "))]
    fits = []
    for delimiter in "\t;,":
        widths = Counter(width for line in sample if (width := len(_split(line, delimiter))) >= min_columns)
        if widths:
            (width, agreeing), *_ = widths.most_common()
            if delimiter == "\t" and 2 * widths.total() >= len(sample):  # prose holds commas, but hardly tabs
                return delimiter, width
            fits.append((agreeing, delimiter, width))
    spaced = sum(len(line.split()) == min_columns for line in sample)
    _, delimiter, width = max([*fits, (spaced, " ", min_columns)], key=lambda fit: fit[0])
    return delimiter, width


def _text_rows(lines: list[str], min_columns: int) -> Iterator[tuple[int, list[str]]]:
    delimiter, width = _shape(lines, min_columns)
    position = 0
    while position < len(lines):
        line, span = lines[position], 1
        cells = _split(line, delimiter)
        if line.startswith(("# ", ": ", "sep=")) and (delimiter == " " or len(cells) < min_columns):
            cells = [] if line.startswith("sep=") else [line]
        elif len(cells) != width and len(line.split(delimiter)) == width:
            cells = line.split(delimiter)  # two stray quotes, in different cells
        elif line.count('"') % 2 and len(cells) != width:  # a quoted cell may hold line breaks
            for reach in range(2, 50):
                if len(joined := _split("\n".join(lines[position : position + reach]), delimiter)) == width:
                    cells, span = joined, reach
                    break
        yield position + 1, cells
        position += span


def as_cells(table: pd.DataFrame) -> pd.DataFrame:
    """A table as the text of its CSV cells. Text that a spreadsheet would run as a formula gets an apostrophe."""

    def cell(value: object) -> str:
        if isinstance(value, str):
            return _FORMULA.sub("'", value)
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return ""
        if isinstance(value, float | np.floating):  # pandas makes floats of counts that stand beside a blank
            return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.6g}"
        return str(value)

    return table.astype(object).map(cell).rename(columns=cell)


def encode(cells: pd.DataFrame) -> bytes:
    return str(cells.to_csv(index=False, lineterminator="\n")).encode()


def write_cells(cells: pd.DataFrame, path: files.PathLike) -> None:
    with files.atomic(path) as scratch:
        scratch.write_bytes(encode(cells))


def read_cells(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, na_filter=False)


def typed(cells: pd.DataFrame) -> pd.DataFrame:
    """Only an empty cell is missing, and only what we write as a number is one: null, nan and 007 are words."""

    def column(texts: pd.Series) -> pd.Series:
        filled = texts[texts != ""]
        if filled.str.fullmatch(_WRITTEN_NUMBER).all():
            return pd.to_numeric(texts.where(texts != "").astype(object))
        if filled.isin(["True", "False"]).all():
            return texts.map({"True": True, "False": False})
        return texts.str.replace(_ESCAPED_FORMULA, "", regex=True).where(texts != "")

    return pd.DataFrame({name: column(texts) for name, texts in cells.items()})


def write_csv(table: pd.DataFrame, path: files.PathLike) -> None:
    write_cells(as_cells(table), path)


def read_csv(path: Path) -> pd.DataFrame:
    """What `write_csv` wrote."""
    return typed(read_cells(path))
