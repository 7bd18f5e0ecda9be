"""Which column of a table fills which role. It is known, or the table is refused.

A role gets its column from the user's `columns=`, else from a known header name, else by position, where
exactly as many columns of text, and of numbers, are left as the open roles need.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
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


class Reading(TypedDict):
    """Columns go by their names, or by their positions from 0 where they have none."""

    used: dict[str, str | int]
    unused: list[str | int]
    left_out: int  # rows, other than headers, comments and blank ones


class Table(NamedTuple):
    records: list[tuple[int, dict[str, str]]]  # a line, and its cell for each role
    reading: Reading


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
    usual = Counter(row.width for row in body).most_common(1)[0][0]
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
            raise InputError(f"{source.at(row.line)}: too few cells, so {' and '.join(lost)} cannot be found.")
        cells = {role: row.cell(position) for role, position in positions.items()}
        records.append((row.line, cells if cells.get("category") else cells | category))
    return Table(records, reading(names, body, positions, left_out=start - bool(header)))


def reading(names: list[str], body: list[Row], positions: dict[str, int], left_out: int) -> Reading:
    filled = sorted({i for row in body for i, cell in enumerate(row.cells) if cell} - set(positions.values()))
    used = {role: _label(names, position) for role, position in positions.items()}
    return Reading(used=used, unused=[_label(names, position) for position in filled], left_out=left_out)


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


def _label(names: list[str], position: int) -> str | int:
    return Row(0, names).cell(position) or position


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
    is_list = isinstance(source.columns, Iterable) and not isinstance(source.columns, str)
    for roles in (*layout.shapes, layout.required):
        if is_list and len(roles) == len(source.columns):
            return {role: column for role, column in zip(roles, source.columns, strict=True) if role in layout.aliases}
    raise InputError(
        f"{source}: columns= must list a column for each of {', '.join(layout.shapes[0])}, not {source.columns!r}."
    )


def _find_start(source: Source, layout: Layout, rows: list[Row], first_heading: int | None) -> tuple[Row | None, int]:
    """The header, if any, and the position of the first row after it or after the title."""
    if rows and rows[0].line == 0:
        return rows[0], 1
    known = {role: {role, *names} for role, names in layout.aliases.items()}
    known |= {role: known[role] | {column_key(c)} for role, c in _chosen(source, layout).items() if isinstance(c, str)}
    least, needs_number = len(layout.shapes[0]), bool(set(layout.required) & set(layout.numbers))
    has_number = [any(number(cell) is not None for cell in row.cells) for row in rows[:500]]
    scored = next((i for i, found in enumerate(has_number) if needs_number and found and rows[i].width >= least), None)
    for i, row in enumerate(rows[: 10 if scored is None else scored + 1]):
        keys = set(map(column_key, row.cells))
        has_pair = all(any(len(key) > 1 for key in keys & known[role]) for role in layout.shapes[0][:2])
        if all(keys & known[role] for role in layout.required) or (has_pair and not has_number[i]):
            return row, i + 1
    if scored is None:
        usual = Counter(row.width for row in rows if row.width >= least).most_common(1)
        is_data = (
            least <= row.width <= usual[0][0] or (first_heading and row.line > first_heading) for row in rows if usual
        )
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
            raise _refusal(source, layout, names, body, positions, [role], named)
        if len(named) == 1:
            positions[role] = named[0]

    texts, numbers = [], []
    for i in range(max(row.width for row in body)):
        if i in positions.values() or (i < len(keys) and is_bookkeeping(i, keys[i])):
            continue
        cells = list(islice((cell for row in body if not NO_VALUE.fullmatch(cell := row.cell(i))), 500))
        if cells and 2 * sum(number(cell) is not None for cell in cells) >= len(cells):
            numbers.append(i)
        elif 2 * sum(bool(row.cell(i)) for row in body) >= len(body):  # a sparser column holds notes
            texts.append(i)
    if len(numbers) > 1 and numbers[0] == 0 and len(body) > 2 and _counts_rows(body):
        numbers.pop(0)
    if not layout.numbers and len(texts) + len(numbers) + len(positions) == len(layout.required):
        texts = sorted(texts + numbers)  # "one" is to "1" as "two" is to "2"

    # Under a header, a column that may be absent is taken only by its name.
    for shape in (layout.shapes[0], layout.required) if names or positions else reversed(layout.shapes):
        text_roles = [role for role in shape if role not in positions and role not in layout.numbers]
        number_roles = [role for role in shape if role not in positions and role in layout.numbers]
        needs = [(roles, found) for roles, found in [(text_roles, texts), (number_roles, numbers)] if roles]
        if all(len(roles) == len(found) for roles, found in needs):
            filled = {role: i for roles, found in needs for role, i in zip(roles, found, strict=True)}
            if "category" in filled and len({r.cell(texts[0]) for r in body}) < len({r.cell(texts[-1]) for r in body}):
                continue  # the first column looks more like the category than the last does
            return {role: found for role in layout.aliases if (found := (positions | filled).get(role)) is not None}
    roles = [role for role in layout.required if role not in positions]
    candidates = texts * any(r not in layout.numbers for r in roles) + numbers * any(r in layout.numbers for r in roles)
    raise _refusal(source, layout, names, body, positions, roles, sorted(candidates), texts, numbers)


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
    candidates: list[int],
    texts: Iterable[int] = (),
    numbers: Iterable[int] = (),
) -> InputError:
    shape = layout.shapes[0] if set(roles) <= set(layout.shapes[0]) else layout.shapes[1]
    left = {False: iter(list(texts) or candidates), True: iter(list(numbers) or candidates)}
    example = [positions[r] if r in positions else next(left[r in layout.numbers], None) for r in shape]
    example = list(range(len(shape))) if None in example or len(set(example)) < len(shape) else example
    could = ", ".join(repr(_label(names, i)) for i in candidates[:30]) or "none"
    return InputError(
        f"{source.at(body[0].line)}: cannot tell which columns hold {', '.join(roles)} (candidates: {could}). "
        f"{columns_found(names, body)} Name them in a header, or list the columns for {', '.join(shape)}, as in "
        f"{source.how_to('columns', example, '+'.join(map(str, example)))}.{_separator_hint(source, body[0].width)}"
    )
