"""The tables that wordplus writes, which are safe to open in a spreadsheet and read back unchanged."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from wordplus.storage import files

_WRITTEN_NUMBER = r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:e[-+][0-9]{2,3})?|inf)"
_FORMULA = re.compile(r"^(?='*[=+\-@\t\r])")
_ESCAPED_FORMULA = re.compile(r"^'(?='*[=+\-@\t\r])")


def as_cells(table: pd.DataFrame) -> pd.DataFrame:
    """A table as the text of its CSV cells. Text that a spreadsheet would run as a formula gets an apostrophe."""

    def cell(value: object) -> str:
        if isinstance(value, str):
            return _FORMULA.sub("'", value)
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return ""
        if isinstance(value, float | np.floating):  # pandas makes floats of counts that stand beside a blank
            return f"{value:.0f}" if value.is_integer() and abs(float(value)) < 1e15 else f"{value:.6g}"
        return str(value)

    return table.astype(object).map(cell).rename(columns=cell)


def encode(cells: pd.DataFrame) -> bytes:
    return cells.to_csv(index=False, lineterminator="\n").encode()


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
    files.write(path, encode(as_cells(table)))


def read_csv(path: Path) -> pd.DataFrame:
    """What `write_csv` wrote."""
    return typed(read_cells(path))
