"""Which column of a table fills which role.

A role gets the column that `columns=` gives it, or else the one with its name, or else the next one left, if exactly as
many columns of text, and of numbers, are left as the open roles need. Any other table is refused.
"""

import gc
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import filterfalse, islice, takewhile
from numbers import Integral
from statistics import mode
from typing import TypedDict, TypeVar

from wordplus.errors import InputError, require_choice
from wordplus.storage.table_cells import Row, TableFile, column_key, number, read_rows

TITLE_ROWS = 10
NO_VALUE = re.compile(r"|#?n/?a|nan|null|none", re.IGNORECASE)
_NAME = re.compile(rf"(?!({NO_VALUE.pattern}|inf)$)[^\W\d](?!.*\s\d)", re.IGNORECASE)  # "about 7" is a bad score
_BOOKKEEPING = re.compile(r"(pair|item|row)?(id|idx|index|no|nr|number)|unnamed\d+|sd|std|stdev|row|#")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")

Record = TypeVar("Record")


@dataclass(frozen=True)
class Layout:
    """What one kind of table holds."""

    aliases: dict[str, list[str]]  # each role's other names, as column keys
    required: tuple[str, ...]
    shapes: tuple[tuple[str, ...], ...]  # the roles of a file without a header, in order; the usual shape first
    numbers: tuple[str, ...] = ()  # the roles that hold numbers
    verbatim: tuple[str, ...] = ()  # the roles whose cells keep their spaces, and their accents as they were encoded


class ColumnsUsed(TypedDict):
    """Columns go by their names, or by their positions from 0 where they have none."""

    used: dict[str, str | int]
    unused: list[str | int]
    left_out: int  # titles, comments and rows without a score


@dataclass
class _Table:
    file: TableFile
    layout: Layout
    names: dict[int, str]  # empty without a header
    body: list[Row]
    columns: dict[int, list[str]]  # the body's cells that are not empty
    categories: dict[int, str]  # by line
    skipped: list[Row]  # titles and comments
    separator: str | None

    def refusal(self, problem: str) -> InputError:
        found = str(self.names or self.body[0].cells)
        return InputError(
            f"{self.file.at(self.body[0].line)}: {problem} The columns found are {found:.1000}. Name "
            f"{', '.join(self.layout.required)} in a header, or list their columns in that order, in the form "
            "columns=[0, 1, 3], or PATH?columns=0+1+3 in -p and plans. If a row is split wrongly, give separator=."
        )


def describe(reading: ColumnsUsed) -> str:
    text = ", ".join(f"{role} = column {label!r}" for role, label in reading["used"].items())
    if reading["unused"]:
        text += f"; unused: {', '.join(map(repr, reading['unused']))}"
    if reading["left_out"]:
        text += f"; rows left out: {reading['left_out']:,}"
    return text


def named(names: dict[int, str], column: str) -> list[int]:
    """The columns with this very name, or else with the same key."""
    exact = [i for i in names if names[i] == column]
    return exact or [i for i in names if column_key(names[i]) == column_key(column)]


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Python would search all the rows for cycles again and again, which takes half the time of reading them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collecting()
def read_table(
    file: TableFile, layout: Layout, convert: Callable[[dict[str, str]], Record | None]
) -> tuple[list[Record], ColumnsUsed]:
    """What `convert` makes of each row's cells, by role. It leaves a row out by returning None."""
    chosen = _chosen(file, layout)
    table = _find_table(file, layout, chosen)
    by_name = _by_name(table, chosen)
    _require_even_rows(table, by_name)
    positions = _by_position(table, by_name)
    for role in positions.keys() & layout.numbers:
        _require_plain_numbers(table, positions[role])

    last_needed = max(positions[role] for role in layout.required)

    def record_of(row: Row) -> Record | None:
        if len(row.written) <= last_needed:
            raise InputError(f"too few cells for {', '.join(layout.required)}.")
        cells = {role: row.cells.get(i, "") for role, i in positions.items()}
        cells["category"] = cells.get("category") or table.categories.get(row.line, "")
        return convert(cells | {role: row.written[positions[role]] for role in layout.verbatim})

    _require_no_row_is_lost(table, record_of)
    records = []
    for row in table.body:
        try:
            if row.cells.keys() & positions.values():
                records.append(record_of(row))
        except InputError as error:
            raise InputError(f"{file.at(row.line)}: {error}") from None
    kept = [record for record in records if record is not None]
    if not kept:
        raise InputError(f"{file}: none of its {len(table.body):,} rows has a score.")
    reading = ColumnsUsed(
        used={role: table.names.get(i, i) for role, i in positions.items()},
        unused=[table.names.get(i, i) for i in table.columns if i not in positions.values()],
        left_out=len(table.skipped) + len(records) - len(kept),
    )
    return kept, reading


def _require_no_row_is_lost(table: _Table, record_of: Callable[[Row], object]) -> None:
    """A title or a comment that also reads as a row is ambiguous. But no word begins with `# `."""
    holds_words = table.layout.required[0] in ("word1", "stem1")
    for row in table.skipped:
        if (holds_words and _is_comment(row)) or len(row.written) != len(table.body[0].written):
            continue
        try:
            is_row = record_of(row) is not None
        except InputError:
            continue
        if is_row and _is_comment(row):
            raise InputError(f"{table.file.at(row.line)}: a comment, or a row? Delete it, or quote its first cell.")
        if is_row:
            raise InputError(
                f"{table.file.at(row.line)}: reads as a row, but stands above what reads as the header, "
                f"{list(table.names.values())}. If it is a title, begin it with '# '. If not, put a header above it."
            )


def _require_even_rows(table: _Table, by_name: dict[str, int]) -> None:
    """A stray separator moves the cells after it along, which a spare column at the end would hide."""
    width = mode(len(row.written) for row in table.body)
    last = max(table.names, default=width - 1)
    has_spare_end = table.names and last not in by_name.values() and table.separator != "\t"
    for row in table.body if table.separator else []:
        if max(row.cells) > last and table.separator == "\t" and table.file.columns:  # STS has notes after some rows
            continue
        if max(row.cells) > last or (has_spare_end and len(row.written) > max(width, last + 1)):
            raise InputError(
                f"{table.file.at(row.line)}: too many cells for {last + 1} columns. "
                f"Quote any text or number that holds the separator {table.separator!r}."
            )


def _chosen(file: TableFile, layout: Layout) -> Mapping[str, str | int]:
    """The user's `columns=`, by role."""
    columns = {} if file.columns is None else file.columns
    if isinstance(columns, Mapping):
        for role in columns:
            require_choice("role in columns=", role, layout.aliases)
        return columns
    for roles in (*layout.shapes, layout.aliases):
        if isinstance(columns, Collection) and not isinstance(columns, str) and len(roles) == len(columns):
            return dict(zip(roles, columns, strict=True))
    raise InputError(f"{file}: columns= must list a column for each of {', '.join(layout.shapes[0])}, not {columns!r}.")


def _is_comment(row: Row) -> bool:
    """`#tag` is a word, if other cells follow it."""
    if len(row.cells) == 1:
        return row.first.startswith("#")
    return row.first.startswith("# ") and not row.is_literal


def _is_heading(row: Row) -> bool:
    """A line such as `: family` gives its category to the rows below."""
    return row.first.startswith(": " if len(row.cells) > 1 else ":")


def _count_numbers(cells: Collection[str]) -> int:
    return sum(number(cell) is not None for cell in cells)


def _counts(cells: list[str], starts: tuple[int, ...] = (0, 1)) -> bool:
    """Whether the cells count up, as the row and column numbers of pandas and R do."""
    return any(all(cell == str(i) for i, cell in enumerate(cells, start)) for start in starts)


def _roles_named(row: Row, layout: Layout, chosen: Mapping[str, str | int]) -> int:
    keys = set(map(column_key, row.cells.values()))
    found = [keys & {role, *layout.aliases[role]} for role in layout.shapes[0]]
    asked = {column_key(column) for column in chosen.values() if isinstance(column, str)}
    if all(found) or (asked and asked <= keys):
        return len(found)
    if _count_numbers(row.cells.values()) == 1:  # a score; several may be the names of raters
        return 0
    return sum(any(len(key) > 1 for key in names) for names in found)  # a single letter is also a word


def _header(rows: list[Row], layout: Layout, chosen: Mapping[str, str | int]) -> tuple[dict[int, str], int]:
    """The columns' names, and the line on which the data may begin. What stands above is the title."""
    if rows[0].line == 0:  # a DataFrame's
        return rows[0].cells, 0
    full = (row for row in rows if len(row.written) >= len(layout.required) and len(row.cells) > 1)
    top = list(islice(filterfalse(_is_comment, full), TITLE_ROWS)) or rows[:1]
    candidates = takewhile(lambda row: row.line <= top[-1].line and not _is_heading(row), rows)
    best = max(candidates, key=lambda row: _roles_named(row, layout, chosen), default=None)
    if best and _roles_named(best, layout, chosen) > 1:
        return best.cells, best.line
    # Other names make a header if they end in the last role's own, count as pandas does, or stand above scores.
    first, *below = top
    names = list(first.cells.values())
    scores = [name for i, name in first.cells.items() if _holds_numbers([row.cells.get(i, "") for row in below])]
    heads_scores = layout.numbers and not _count_numbers(names) and any(map(_NAME.match, scores))
    if column_key(names[-1]) == layout.required[-1] or _counts(names, starts=(0,)) or heads_scores:
        return first.cells, first.line
    return {}, first.line


def _find_table(file: TableFile, layout: Layout, chosen: Mapping[str, str | int]) -> _Table:
    rows, separator = read_rows(file, len(layout.required))
    names, start = _header(rows, layout, chosen)
    table = _Table(file, layout, names, [], defaultdict(list), {}, [], separator)
    category = "all"
    for row in rows:
        if row.cells == names:
            continue
        if "category" in layout.aliases and _is_heading(row):
            category = " ".join(row.cells.values()).lstrip(": ")
        elif row.line < start or (file.frame is None and _is_comment(row)):
            table.skipped.append(row)
        else:
            table.body.append(row)
            table.categories[row.line] = category
            for i, cell in row.cells.items():
                table.columns[i].append(cell)
    if not table.body:
        raise InputError(f"{file}: holds no rows of {', '.join(layout.required)}.")
    width = mode(len(row.written) for row in table.body)
    if names and max(names) + 2 == width and _counts([row.written[0] for row in table.body]):
        table.names = {i + 1: name for i, name in names.items()}  # R's write.table gives its row numbers no heading
    return table


def _by_name(table: _Table, chosen: Mapping[str, str | int]) -> dict[str, int]:
    positions = {}
    width = max([*table.names, *table.columns]) + 1
    for role, column in chosen.items():
        if isinstance(column, Integral) and -width <= column < width:
            positions[role] = int(column) % width
        elif isinstance(column, str) and len(found := named(table.names, column)) == 1:
            positions[role] = found[0]
        else:
            raise table.refusal(f"columns= asks for {column!r}, which does not match exactly one column.")
    if len(set(positions.values())) < len(positions):
        raise table.refusal("columns= gives one column two roles.")
    for role, aliases in table.layout.aliases.items():
        keys = {i: column_key(name) for i, name in table.names.items() if i not in positions.values()}
        found = [i for i in keys if keys[i] == role] or [i for i in keys if keys[i] in aliases]
        if len(found) == 1:
            positions.setdefault(role, found[0])
        elif found and role not in chosen and role in table.layout.required + table.layout.numbers:
            raise table.refusal(f"cannot tell which of {[table.names[i] for i in found]} holds {role}.")
    return positions


def _columns_left(table: _Table, positions: dict[str, int]) -> list[int]:
    """Row numbers and standard deviations fill no role, unless the user says so."""
    # Without a header, an empty column between others keeps its place.
    left = set(table.columns if table.names else range(min(table.columns), max(table.columns) + 1))
    left -= set(positions.values())
    if 0 not in table.names and (table.names or _counts(table.columns.get(0, []))):
        left.discard(0)
    return [i for i in sorted(left) if not _BOOKKEEPING.fullmatch(column_key(table.names.get(i, "")))]


def _holds_numbers(cells: list[str]) -> bool:
    values = list(filterfalse(NO_VALUE.fullmatch, cells[:500]))
    return 0 < len(values) <= 2 * _count_numbers(values)


def _by_position(table: _Table, positions: dict[str, int]) -> dict[str, int]:
    layout = table.layout
    left = _columns_left(table, positions)
    numbers = [i for i in left if layout.numbers and _holds_numbers(table.columns.get(i, []))]
    # A column that may be absent is taken by its position only if no column has been named.
    for shape in [layout.required] if positions else layout.shapes:
        roles = [role for role in shape if role not in positions]
        columns = []
        if set(roles) - set(layout.numbers):
            columns += [i for i in left if i not in numbers]
        if set(roles) & set(layout.numbers):
            columns += numbers
        if len(columns) == len(roles):
            found = positions | dict(zip(roles, columns, strict=True))
            return {role: found[role] for role in layout.aliases if role in found}
    missing = ", ".join(role for role in layout.required if role not in positions)
    raise table.refusal(f"cannot tell which columns hold {missing}.")


def _require_plain_numbers(table: _Table, position: int) -> None:
    """Beside 950.5 or 950, the comma of 1,200 may mark the thousands. So may the point of 1.200 beside 950,5."""
    cells = [cell for cell in dict.fromkeys(table.columns.get(position, [])) if number(cell) is not None]
    doubtful = list(filter(_THOUSANDS.fullmatch, cells))
    with_commas = [cell for cell in cells if "," in cell]
    has_both_marks = with_commas and any("." in cell for cell in cells)
    if doubtful and (has_both_marks or (with_commas == doubtful and doubtful != cells)):
        line = next(row.line for row in table.body if row.cells.get(position) == doubtful[0])
        raise InputError(
            f"{table.file.at(line)}: {doubtful[0]!r} is ambiguous beside the other numbers of its column. "
            "Write them all with a decimal point, and with no mark between the thousands."
        )
