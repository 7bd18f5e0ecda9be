"""Which column of a table fills which role. It is known, or the table is refused.

A role gets its column from the user's `columns=`, else from a known header name, else by position, where
exactly as many columns of text, and of numbers, are left as the open roles need.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import filterfalse, islice
from numbers import Integral
from statistics import multimode
from typing import NamedTuple, TypedDict

from wordplus.errors import InputError, require_choice
from wordplus.storage.table_cells import Row, Source, column_key, number, read_rows

_BOOKKEEPING = re.compile(r"(pair|item|row)?(id|idx|index|no|nr|number)|unnamed\d+|sd|std|stdev|row")
NO_VALUE = re.compile(r"|#?n/?a|nan|null|none", re.IGNORECASE)
_BOTCHED_NUMBER = re.compile(rf"{NO_VALUE.pattern}|inf|#.*|[-+?.,]*(\d.*)?|\D*[\s~<>]\d[\d.,]*", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """What one kind of table holds."""

    aliases: dict[str, list[str]]  # each role's other names, as column keys
    required: tuple[str, ...]
    shapes: tuple[tuple[str, ...], ...]  # the roles of a file without a header, in order; the shortest first
    numbers: tuple[str, ...] = ()  # the roles that hold numbers
    is_open_ended: bool = False  # without a header, the roles come first and in order, and other columns may follow


class Reading(TypedDict):
    """Columns go by their names, or by their positions from 0 where they have none."""

    used: dict[str, str | int]
    unused: list[str | int]
    left_out: int  # rows, other than headers, comments and blank ones


class Table(NamedTuple):
    records: list[tuple[int, dict[str, str]]]  # a line, and its cell for each role
    reading: Reading
    spare_numbers: list[str | int]  # unused columns that could be scores


def read_table(source: Source, layout: Layout) -> Table:
    """Where the layout has a `category`, lines such as `: family` give it to the rows below them."""
    long_names = {name for role, names in layout.aliases.items() for name in (role, *names) if len(name) > 1}
    rows, separator = read_rows(source, len(layout.shapes[0]), long_names)
    headings = {row.line: row.cells[0].lstrip(": ") for row in rows if row.width == 1 and row.cells[0][0] == ":"}
    headings = headings if "category" in layout.aliases else {}
    rows = [row for row in rows if row.line not in headings]
    header, start = _find_start(source, layout, rows, min(headings, default=None))
    body = [row for row in rows[start:] if not header or row.cells != header.cells]
    if not body:
        raise InputError(f"{source}: holds no rows{' under its header' if header else ''}.")
    usual = _usual_width(body)
    names = header.cells[: header.width] if header else []
    if names and usual == len(names) + 1 and _counts_rows(body):
        names = ["", *names]  # R's write.table gives its row names no heading
    positions = _assign(source, layout, names, body)

    last = max(positions, key=positions.__getitem__)
    width = max(len(names) or usual, positions[last] + 1)
    records, category, upcoming = [], {}, sorted(headings, reverse=True)
    for row in body:
        while upcoming and upcoming[-1] < row.line:
            category = {"category": headings[upcoming.pop()]}
        if separator and any(surplus := row.cells[width:]):
            is_note = last in layout.numbers and not names and all(number(cell) is None for cell in surplus)
            is_chosen = source.columns is not None and (last in layout.numbers or separator == "\t")
            if not is_note and not is_chosen:
                raise InputError(
                    f"{source.at(row.line)}: too many cells, {row.width} for {width} columns. "
                    f"Quote any text or number that holds the separator {separator!r}."
                )
        if separator and (lost := [role for role in layout.required if positions[role] >= len(row.cells)]):
            raise InputError(f"{source.at(row.line)}: too few cells, so {', '.join(lost)} cannot be found.")
        cells = {role: row.cell(position) for role, position in positions.items()}
        records.append((row.line, cells if cells.get("category") else cells | category))
    _, spare = _free_columns(layout, [column_key(name) for name in names], body[:500], positions.values())
    left_out = start - bool(header)
    return Table(records, reading(names, body, positions, left_out), [_label(names, i) for i in spare])


def reading(names: list[str], body: list[Row], positions: dict[str, int], left_out: int) -> Reading:
    unused = [position for position in _filled(body) if position not in positions.values()]
    used = {role: _label(names, position) for role, position in positions.items()}
    return Reading(used=used, unused=[_label(names, position) for position in unused], left_out=left_out)


def describe(reading: Reading) -> str:
    parts = [", ".join(f"{role} = column {label!r}" for role, label in reading["used"].items())]
    if reading["unused"]:
        parts.append(f"unused: {', '.join(map(repr, reading['unused']))}")
    if reading["left_out"]:
        parts.append(f"rows left out: {reading['left_out']:,}")
    return "; ".join(parts)


def is_bookkeeping(position: int, key: str) -> bool:
    """Row numbers and standard deviations fill no role, unless the user says so."""
    return bool(_BOOKKEEPING.fullmatch(key)) or (position, key) == (0, "")


def _filled(body: list[Row]) -> dict[int, list[str]]:
    """The cells that are not empty, by column."""
    columns = defaultdict(list)
    for row in body:
        for position, cell in enumerate(row.cells):
            if cell:
                columns[position].append(cell)
    return dict(sorted(columns.items()))


def _label(names: list[str], position: int) -> str | int:
    return Row(0, names).cell(position) or position


def _usual_width(rows: Iterable[Row]) -> int:
    return min(multimode(row.width for row in rows), default=0)


def _counts_rows(body: list[Row]) -> bool:
    first = [row.cells[0] for row in body]
    return len(first) > 1 and first in ([str(i + start) for i in range(len(first))] for start in (0, 1))


def _chosen(source: Source, layout: Layout) -> dict[str, str | int]:
    """The user's `columns=`, by role."""
    if source.columns is None:
        return {}
    if isinstance(source.columns, Mapping):
        for role in source.columns:
            require_choice("role in columns=", role, layout.aliases)
        return dict(source.columns)
    is_list = isinstance(source.columns, Collection) and not isinstance(source.columns, str)
    for roles in (*layout.shapes, layout.required):
        if is_list and len(roles) == len(source.columns):
            return dict(zip(roles, source.columns, strict=True))
    raise InputError(
        f"{source}: columns= must list a column for each of {', '.join(layout.shapes[0])}, not {source.columns!r}."
    )


def _find_start(source: Source, layout: Layout, rows: list[Row], first_heading: int | None) -> tuple[Row | None, int]:
    """The header, if any, and the position of the first row after it or after the title."""
    if rows and rows[0].line == 0:  # a DataFrame's
        return rows[0], 1
    known = {role: {role, *names} for role, names in layout.aliases.items()}
    known |= {role: known[role] | {column_key(c)} for role, c in _chosen(source, layout).items() if isinstance(c, str)}
    least, needs_number = len(layout.shapes[0]), bool(set(layout.required) & set(layout.numbers))
    counts = [sum(number(cell) is not None for cell in row.cells) for row in rows[:500]]
    scored = next((i for i, count in enumerate(counts) if needs_number and count and rows[i].width >= least), None)
    for i, row in enumerate(rows[: 10 if scored is None else scored + 1]):
        keys = set(map(column_key, row.cells))
        has_two_names = sum(any(len(key) > 1 for key in keys & known[role]) for role in layout.shapes[0]) >= 2
        # pandas heads unnamed columns 0,1,2.
        is_numbering = counts[i] >= least and keys - {""} == set(map(str, range(counts[i])))
        # `w1,w2,7` is a scored pair, but in `w1,w2,1,2` the numbers name two raters.
        if all(keys & known[role] for role in layout.required) or (has_two_names and counts[i] != 1) or is_numbering:
            return row, i + 1
    if scored is None:
        usual = _usual_width(row for row in rows if row.width >= least)
        is_data = (least <= row.width <= usual or (first_heading and row.line > first_heading) for row in rows)
        return None, next((i for i, found in enumerate(is_data) if found), 0)
    # A header of unknown names has words where the rows below have numbers. Above it stands the title.
    start, numeric = scored, [i for i, cell in enumerate(rows[scored].cells) if number(cell) is not None]
    while start and (above := rows[start - 1]).width >= least - 1 and len(above.cells) >= least:
        if not _BOTCHED_NUMBER.fullmatch(above.cell(numeric[-1])):
            return (above if above.width <= len(rows[scored].cells) + 1 else None), start
        start -= 1
    return None, start


def position_of(source: Source, column: str | int, names: list[str], body: list[Row]) -> int:
    """Where the column that the user named or numbered is."""
    width = max(len(names), *(row.width for row in body[:500]))
    if isinstance(column, Integral) and -width <= column < width:
        return int(column) % width
    exact = [i for i, name in enumerate(names) if name == column]
    found = exact or [
        i for i, name in enumerate(names) if isinstance(column, str) and column_key(name) == column_key(column)
    ]
    if len(found) != 1:
        problem = f"columns= asks for {column!r}, which {len(found) or 'none'} of the columns match"
        raise InputError(f"{source}: {problem}. {columns_found(names, body)}{_separator_hint(source, width)}")
    return found[0]


def _assign(source: Source, layout: Layout, names: list[str], body: list[Row]) -> dict[str, int]:
    positions = {role: position_of(source, column, names, body) for role, column in _chosen(source, layout).items()}
    if len(set(positions.values())) < len(positions):
        raise InputError(f"{source}: columns= gives one column two roles. {columns_found(names, body)}")
    keys = [column_key(name) for name in names]
    for role, aliases in layout.aliases.items():
        free = [i for i in range(len(keys)) if i not in positions.values() and role not in positions]
        named = [i for i in free if keys[i] == role] or [i for i in free if keys[i] in aliases]
        if len(named) > 1 and role in (*layout.required, *layout.numbers):
            raise _refusal(source, layout, names, body, positions, [role], named, named)
        if len(named) == 1:
            positions[role] = named[0]

    texts, numbers = _free_columns(layout, keys, body, positions.values())
    if names or positions:  # here, a column that may be absent is taken only by its name
        shapes = [layout.required]
    elif layout.is_open_ended:
        shapes, leading = [layout.shapes[-1 if numbers else 0]], sorted(texts + numbers)
        if [i in numbers for i in leading[: len(shapes[0])]] == [role in layout.numbers for role in shapes[0]]:
            return dict(zip(shapes[0], leading, strict=False))
        raise _refusal(source, layout, names, body, {}, list(shapes[0]), texts, numbers)
    else:
        shapes = list(reversed(layout.shapes))
    for shape in shapes:
        text_roles = [role for role in shape if role not in positions and role not in layout.numbers]
        number_roles = [role for role in shape if role not in positions and role in layout.numbers]
        needs = [(roles, found) for roles, found in [(text_roles, texts), (number_roles, numbers)] if roles]
        if all(len(roles) == len(found) for roles, found in needs):
            filled = positions | {role: i for roles, found in needs for role, i in zip(roles, found, strict=True)}
            if "category" in text_roles and _variety(body, texts[0]) < _variety(body, texts[-1]):
                texts.pop(0)  # this looks more like the category than the last column does
                break
            return {role: filled[role] for role in layout.aliases if role in filled}
    open_roles = [role for role in layout.required if role not in positions]
    raise _refusal(source, layout, names, body, positions, open_roles, texts, numbers)


def _variety(body: list[Row], position: int) -> int:
    return len({row.cell(position) for row in body})


def _free_columns(
    layout: Layout, keys: list[str], body: list[Row], taken: Collection[int]
) -> tuple[list[int], list[int]]:
    """The columns of text, and of numbers, that could still fill a role."""
    texts, numbers = [], []
    for i, cells in _filled(body).items():
        if i in taken or (i < len(keys) and is_bookkeeping(i, keys[i])):
            continue
        values = list(islice(filterfalse(NO_VALUE.fullmatch, cells), 500))
        if values and 2 * sum(number(cell) is not None for cell in values) >= len(values):
            numbers.append(i)
        elif 2 * len(cells) >= len(body):  # a sparser column holds notes
            texts.append(i)
    if len(numbers) > len(set(layout.required) & set(layout.numbers)) and len(body) > 2 and _counts_rows(body):
        numbers = [i for i in numbers if i]
    if not layout.numbers and len(texts) + len(numbers) + len(taken) == len(layout.required):
        return sorted(texts + numbers), []  # "one" is to "1" as "two" is to "2"
    return texts, numbers


def columns_found(names: list[str], body: list[Row]) -> str:
    cells = names or body[0].cells
    listed = ", ".join(f"{i} {cell[:30]!r}" for i, cell in enumerate(cells[:30]))
    return f"The columns found are {listed}." if names else f"No header was found, and the first row holds {listed}."


def _separator_hint(source: Source, width: int) -> str:
    return f" If it is split wrongly, give {source.how_to('separator', ':', ':')}." if width < 3 else ""


def _refusal(
    source: Source,
    layout: Layout,
    names: list[str],
    body: list[Row],
    positions: dict[str, int],
    roles: list[str],
    texts: list[int],
    numbers: list[int],
) -> InputError:
    candidates = sorted({i for role in roles for i in (numbers if role in layout.numbers else texts)})
    shape = layout.shapes[0] if set(roles) <= set(layout.shapes[0]) else layout.shapes[-1]
    left = {False: iter(texts), True: iter(numbers)}
    example = [positions[role] if role in positions else next(left[role in layout.numbers], None) for role in shape]
    if None in example or len(set(example)) < len(shape):
        example = list(range(len(shape)))
    could = ", ".join(repr(_label(names, i)) for i in candidates[:30]) or "none"
    return InputError(
        f"{source.at(body[0].line)}: cannot tell which columns hold {', '.join(roles)} (candidates: {could}). "
        f"{columns_found(names, body)} Name them in a header, or list the columns for {', '.join(shape)}, as in "
        f"{source.how_to('columns', example, '+'.join(map(str, example)))}.{_separator_hint(source, body[0].width)}"
    )
