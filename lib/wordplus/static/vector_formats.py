"""The words and vectors in word2vec's text and binary formats, GloVe's, and the Embedding Projector's.

gensim's reader is not used: it allocates whatever a header claims, pads a file that repeats a word,
and cannot say which line is wrong.
"""

import re
import warnings
from collections.abc import Iterator
from itertools import chain, takewhile, zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordplus.errors import InputError
from wordplus.static.matrix_size import require_size
from wordplus.storage import files

LONGEST_WORD = 1 << 16  # bytes
_LONGEST_LINE = 1 << 24
_OPENING = 1 << 18

_HEADER = re.compile(r"\s*(\d{1,30})\s+(\d{1,30})\s*", re.ASCII)
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|[-+]?(nan|inf|infinity)", re.ASCII | re.IGNORECASE)
_INTEGER = re.compile(r"[-+]?\d+")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd]")
_REST_OF_A_PHRASE = re.compile(rb"(?:[^\x00-\x20]{0,60} ){1,10}")

Vector = NDArray[np.float32]
Entry = tuple[str | None, Vector]  # None for a line whose word is blank


def vector_file(path: files.PathLike) -> files.File:
    place = files.existing(path)
    if place.is_dir():
        raise InputError(f"{place}: a folder, not a vector file. For a saved model, use wp.load_model.")
    with files.File(place).binary() as stream:
        first_line = stream.readline(100).decode("latin-1")
    # Earlier versions of wordplus wrote plain text under a name in .zip.
    return files.File(place) if _HEADER.fullmatch(first_line) else files.single_file(place)


def labels_of(path: Path) -> Path:
    """Where the words of a Projector file are."""
    return path.with_name(f"{path.stem}.metadata.tsv")


def format_of(file: files.File) -> str:
    """ "text" or "binary", which have word2vec's header; "projector"; or "glove", which is any other."""
    with file.binary() as stream:
        opening = stream.read(_OPENING)
    first_line, _, rest = opening.decode("utf-8-sig", "replace").partition("\n")
    rows = [cells for line in rest.split("\n")[:20] if (cells := _cells(line))]
    is_numeric = all(map(_NUMBER.fullmatch, _cells(first_line)))
    if file.suffix == ".tsv" and is_numeric and " " not in first_line.strip() and labels_of(file.path).is_file():
        return "projector"
    if not _HEADER.fullmatch(first_line):
        return "glove"
    # Any bytes can be read as floats, so a file is binary only if it is clearly not text.
    is_written_out = all(map(_numbers_at_end, rows)) or _numbers_at_end(rows[0]) > 1
    return "binary" if not is_written_out and (file.suffix == ".bin" or _NOT_TEXT.search(rest)) else "text"


def entries(file: files.File, limit: int | None = None, encoding: str = "utf-8") -> Iterator[Entry]:
    """All of a file's entries. Its end is checked when the iterator is run out."""
    kind = format_of(file)
    if kind == "projector":
        return _projector_entries(file, encoding)
    return _binary_entries(file, limit, encoding) if kind == "binary" else _text_entries(file, limit, encoding)


def _cells(line: str) -> list[str]:
    """Split on ASCII blanks only: real vocabularies hold no-break spaces."""
    return [cell for cell in line.rstrip("\r\n").replace("\t", " ").split(" ") if cell]


def _numbers_at_end(cells: list[str]) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, reversed(cells))))


def _lines(file: files.File, encoding: str) -> Iterator[tuple[int, str]]:
    with file.text(encoding) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(_LONGEST_LINE), ""), 1):
            if number == 1 and "\0" in line[:4] + line[-2:]:
                raise InputError(
                    f"{file}, line 1: holds NUL characters. It is no vector file, or needs encoding='utf-16'."
                )
            if len(line) == _LONGEST_LINE:
                raise InputError(f"{file}, line {number}: is over the limit of {_LONGEST_LINE:,} characters.")
            if line.strip(" \t\n\f\x1a"):
                yield number, line


def _promised(file: files.File, header: re.Match[str], limit: int | None) -> tuple[int, int]:
    rows, dim = int(header[1]), int(header[2])
    require_size(min(rows, limit or rows), dim, f"{file}, line 1")
    if not 0 < dim <= _LONGEST_LINE:
        raise InputError(f"{file}, line 1: the header promises vectors of {dim:,} dimensions.")
    return rows, dim


def _vector(cells: list[str], dim: int, line: str, place: str) -> Vector:
    try:
        if len(cells) != dim:
            raise ValueError(f"found {len(cells)}")
        with np.errstate(over="ignore"):
            vector = np.array(cells, np.float32)
        if not np.isfinite(vector).all():
            raise ValueError("one is not finite")
    except ValueError as error:
        raise InputError(f"{place}: expected {dim} numbers, going by the first line ({error!s:.100}).") from None
    if not line.endswith(("\n", " ")):
        _check_last_number(cells, place)
    return vector


def _check_last_number(numbers: list[str], place: str) -> None:
    """Without a line break after it, only its length can tell whether a file's last number is whole."""
    *others, last = (len(number.lstrip("-")) for number in numbers)
    if len(others) > 1 and last < min(others) - (len(set(others)) > 1) and numbers[-1] not in ("0", "0.0"):
        raise InputError(
            f"{place}: the file is cut short in its last number. If it is whole, end it with a line break."
        )
    if last < max(others, default=0):
        warnings.warn(f"{place}: no line break follows {numbers[-1]}, so that number may be cut short.", stacklevel=2)


def _text_entries(file: files.File, limit: int | None, encoding: str) -> Iterator[Entry]:
    lines = _lines(file, encoding)
    number, first = next(lines, (0, ""))
    if not first:
        return
    if header := _HEADER.fullmatch(first):
        rows, dim = _promised(file, header, limit)
    else:
        cells = _cells(first)
        rows, dim, lines = None, _numbers_at_end(cells[1:]), chain([(number, first)], lines)
        dim += first[0] in " \t" and not _INTEGER.fullmatch(cells[0]) and _numbers_at_end(cells) > dim  # a blank word
        if not dim:
            raise InputError(f"{file}, line {number}: expected a word and its numbers, with spaces or tabs between.")
        if dim > 3 and cells[1:] == list(map(str, range(dim))):
            raise InputError(f"{file}, line {number}: numbers the columns, as a table's header does. Remove it.")
    read, is_all_numbers, has_decimals, has_warned = 0, True, False, False
    for read, (number, line) in enumerate(lines, 1):
        cells, place = _cells(line), f"{file}, line {number}"
        # Split from the right, since real vocabularies hold words such as ". . .".
        size = max(len(cells) - dim, 0 if line[0] in " \t" else 1)
        if size > 1 and (surplus := _numbers_at_end(cells[1:size])):
            # "route 66" is a word, if the vector's numbers do not look like that too.
            if not all(map(_INTEGER.fullmatch, cells[size - surplus : size])) or all(
                map(_INTEGER.fullmatch, cells[size:])
            ):
                size -= surplus
            elif not has_warned:
                has_warned = True
                warnings.warn(f"{place}: {' '.join(cells[:size])!r} is read as one word.", stacklevel=2)
        elif size > dim + 1 and _numbers_at_end(cells[1 : dim + 1]) == dim > 1:
            raise InputError(f"{place}: holds more than one vector.")
        require_size(read, dim, file)
        is_all_numbers = is_all_numbers and bool(_NUMBER.fullmatch(cells[0]))
        has_decimals = has_decimals or not _INTEGER.fullmatch(cells[0])
        if rows is None and is_all_numbers and (has_decimals or file.suffix == ".tsv") and read == (limit or 1000):
            break
        yield " ".join(cells[:size]) or None, _vector(cells[size:], dim, line, place)
    if rows is None and is_all_numbers and (has_decimals or file.suffix == ".tsv"):
        hint = f" The Projector's format has them in {labels_of(file.path).name}." if file.suffix == ".tsv" else ""
        raise InputError(f"{file}: holds numbers, but no words.{hint}")
    if rows is not None and read != rows:
        cut = " The file is cut short." if read < rows else ""
        raise InputError(f"{file}, line {number}: the header promises {rows:,} words, but there are {read:,}.{cut}")


def _projector_entries(file: files.File, encoding: str) -> Iterator[Entry]:
    labels, dim = files.File(labels_of(file.path)), 0
    with labels.text(encoding) as stream:
        words = [line.removesuffix("\n") for line in stream if line != "\n"]
    if any("\t" in word for word in words):
        raise InputError(f"{labels}: has several columns. Keep only the words, without a header.")
    for word, numbered in zip_longest(words, _lines(file, encoding)):
        if word is None or numbered is None:
            amount = "more" if word is None else "fewer"
            raise InputError(f"{file}: has {amount} vectors than the {len(words):,} words in {labels.path.name}.")
        number, line = numbered
        cells = _cells(line)
        dim = dim or len(cells)
        require_size(number, dim, file)
        yield word, _vector(cells, dim, line, f"{file}, line {number}")


def _is_extreme(numbers: bytes) -> bool:
    with np.errstate(invalid="ignore"):
        sizes = np.abs(np.frombuffer(numbers, "<f4", len(numbers) // 4))
        return not ((sizes == 0) | ((sizes > 1e-15) & (sizes < 1e9))).all()


def _is_out_of_step(numbers: bytes) -> bool:
    """Whether these bytes start with more of the word: as floats they are wild, and without that start they are not."""
    rest = _REST_OF_A_PHRASE.match(numbers)
    if rest is None or not _is_extreme(numbers):
        return False
    return any(not _is_extreme(numbers[space.end() :]) for space in re.finditer(b" ", rest[0]))


def _binary_entries(file: files.File, limit: int | None, encoding: str) -> Iterator[Entry]:
    spaces = "It or an earlier word may hold a space, which the binary format cannot mark"
    with file.binary() as stream:
        header = _HEADER.fullmatch(stream.readline().decode("utf-8-sig"))
        assert header is not None
        rows, dim = _promised(file, header, limit)
        byte, has_line_breaks = stream.read(1), True
        for row in range(1, rows + 1):
            spelling = bytearray()
            while byte not in (b" ", b"") and len(spelling) <= LONGEST_WORD:
                spelling += byte
                byte = stream.read(1)
            numbers = stream.read(4 * dim)
            if byte != b" " or len(numbers) < 4 * dim:
                raise InputError(
                    f"{file}: the header promises {rows:,} words, but the file is cut short at word {row:,}."
                )
            try:
                word = spelling.decode(encoding)
            except UnicodeError:
                raise InputError(f"{file}: word {row:,} is not {encoding} text. {spaces}; or pass encoding=.") from None
            # word2vec ends each vector with a line break, which shows that it was read in step. gensim does not.
            byte = stream.read(1)
            has_line_breaks = byte == b"\n" if row == 1 else has_line_breaks
            is_astray = byte not in (b"\n", b"") if has_line_breaks else _is_out_of_step(numbers)
            if is_astray or "\n" in word:
                raise InputError(f"{file}: the vector of word {row:,}, {word!r:.40}, is out of step. {spaces}.")
            if byte == b"\n":
                byte = stream.read(1)
            yield word, np.frombuffer(numbers, "<f4")
        if byte + stream.read(2) not in (b"", b"\n", b"\r\n"):
            raise InputError(f"{file}: goes on after word {rows:,}, which the header says is the last. {spaces}.")
