"""The words and vectors in word2vec's text and binary formats, GloVe's, and the Embedding Projector's.

gensim's reader is not used: it allocates whatever a header claims, pads a short row, and names no line.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordplus.errors import InputError
from wordplus.static.matrix_size import require_size
from wordplus.storage import files

LONGEST_WORD = 1 << 16  # bytes
GLOVES_UNKNOWN = "<unk>"  # the mean of the rarest words: a last row, which GloVe's header does not count
_LONGEST_LINE = 1 << 24
_NUMBERS_AT_ONCE = 1 << 17

_HEADER = re.compile(r"\s*(\d{1,30})[ \t]+([1-9]\d{0,6})\s*\n", re.ASCII)
# Also what is only meant as a number, such as 0,5 or [0.5, so that it is refused and not taken for part of a word.
_NUMBER = re.compile(r"""["'[(]*[-+−]?((\d+[.,]?\d*|\.\d+)(e[-+]?\d+)?|nan|inf)["'\]),;|]*""", re.IGNORECASE)
_ROW_OF_TEXT = re.compile(r"\S*\s[-+.\deE\s]{3,}\n", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")

Vector = NDArray[np.float32]
Block = tuple[list[str], Vector]  # some words, and a row for each


def header_of(file: files.File) -> re.Match[str] | None:
    """word2vec's counts of words and of dimensions."""
    return _HEADER.match(file.opening(size=1024))


def vector_file(path: files.PathLike) -> files.File:
    file = files.File(files.existing(path))
    if file.path.is_dir():
        raise InputError(f"{file}: a folder, not a vector file. For a saved model, use wp.load_model.")
    if header_of(file):  # earlier versions saved text under any ending, even .zip
        return file
    file = files.single_file(path)
    if file.suffix in files.NOT_TEXT:
        raise InputError(
            f"{file}: a {file.suffix} file is not read as vectors. Unpack it, if it is an archive. "
            "If it holds a matrix, load that yourself and call wp.Space(words, matrix)."
        )
    return file


def labels_of(path: Path) -> Path:
    """Where the words of a Projector file are."""
    return path.with_name(f"{path.stem}.metadata.tsv")


def format_of(file: files.File) -> str:
    """One of "projector", word2vec's "text" and "binary", and "glove", which is text without a header."""
    if file.suffix == ".tsv" and labels_of(file.path).is_file():
        return "projector"
    opening = file.opening()
    header = _HEADER.match(opening)
    if not header and file.suffix == ".bin":
        raise InputError(f"{file}: this .bin file is neither word2vec's, which has a header, nor fastText's.")
    if not header:
        return "glove"
    # word2vec's two formats share their header, and people give either any ending.
    if _ROW_OF_TEXT.match(opening, header.end()):
        return "text"
    return "binary" if file.suffix == ".bin" or _CONTROL.search(opening) else "text"


def entries(file: files.File, limit: int | None = None, encoding: str = "utf-8") -> Iterator[Block]:
    """A file's first `limit` entries. Its end is checked if they are all that it has."""
    kind = format_of(file)
    if kind == "projector":
        return _projector_entries(file, limit, encoding)
    if kind == "binary":
        return _binary_entries(file, limit, encoding)
    return text_entries(file, limit, encoding)


def _lines(file: files.File, encoding: str) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its place for error messages."""
    with file.text(encoding) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(_LONGEST_LINE), ""), 1):
            place = f"{file}, line {number}"
            if len(line) == _LONGEST_LINE:
                raise InputError(f"{place}: is over the limit of {_LONGEST_LINE:,} characters.")
            if not line.isspace():
                yield place, line.replace("\t", " ")


def _promised(file: files.File, header: re.Match[str], limit: int | None) -> tuple[int, int]:
    rows, dim = map(int, header.groups())
    require_size(min(rows, limit or rows), dim, f"{file}, line 1")
    return rows, dim


def _vector(cells: list[str], dim: int, place: str) -> Vector:
    try:
        if len(cells) != dim:
            raise ValueError(f"found {len(cells)}")
        with np.errstate(over="ignore"):
            return np.asarray_chkfinite(cells, np.float32)
    except ValueError as error:
        raise InputError(f"{place}: expected {dim} numbers, going by the first line ({error!s:.100}).") from None


def _matrix(rows: list[str], dim: int) -> Vector | None:
    """Many rows at once, if all are as they should be. Otherwise `_vector` must find the fault."""
    with suppress(ValueError), np.errstate(over="ignore"):
        if rows[0].strip():
            matrix = np.loadtxt(rows, np.float32, comments=None, ndmin=2)
            if matrix.shape == (len(rows), dim) and np.isfinite(matrix).all():
                return matrix
    return None


def _batches(lines: Iterator[tuple[str, str]], limit: int | None) -> Iterator[list[tuple[str, str]]]:
    lines = islice(lines, limit)
    for first in lines:
        yield [first, *islice(lines, 8 * _NUMBERS_AT_ONCE // len(first[1]))]


def _entry(place: str, line: str, dim: int) -> tuple[str, Vector]:
    word, _, rest = line.partition(" ")  # only at an ASCII blank: real words hold no-break spaces
    cells = rest.split()
    # GloVe has words such as ". . .". If a later part is a number, though, the row is too long.
    if not any(map(_NUMBER.fullmatch, cells[:-dim])):
        word = " ".join([word, *cells[:-dim]]).strip(" ")
        cells = cells[-dim:]
    return word, _vector(cells, dim, place)


def _dimension(first_row: str, place: str) -> int:
    """Of a file without a header."""
    word, _, rest = first_row.lstrip(" ").partition(" ")
    cells = rest.split()
    dim = len(list(takewhile(_NUMBER.fullmatch, reversed(cells))))
    if _NUMBER.fullmatch(word):
        raise InputError(
            f"{place}: holds numbers, but no word. The Projector's NAME.tsv has its words in NAME.metadata.tsv. "
            "If this row's word is a number, put the counts of words and of dimensions on a line above it."
        )
    if not dim or (dim == 1 and re.search(r"\d\.\d", word)):
        raise InputError(f"{place}: expected a word and its numbers, with spaces or tabs between.")
    if dim > 2 and cells == list(map(str, range(dim))):
        raise InputError(f"{place}: numbers the columns, as a table's header does. Remove it.")
    return dim


def text_entries(file: files.File, limit: int | None, encoding: str, heed_width: bool = True) -> Iterator[Block]:
    lines = _lines(file, encoding)
    place, first = next(lines, ("", ""))
    rows = dim = 0
    if header := _HEADER.fullmatch(first):
        rows, dim = _promised(file, header, limit)
    elif first:
        lines = chain([(place, first)], lines)
    dim = dim if heed_width else 0
    count, words = 0, [""]
    for batch in _batches(lines, limit):
        dim = dim or _dimension(batch[0][1], batch[0][0])
        words, _, rests = map(list, zip(*(line.partition(" ") for _, line in batch), strict=True))
        if (matrix := _matrix(rests, dim)) is None:
            words, vectors = map(list, zip(*(_entry(*placed, dim) for placed in batch), strict=True))
            matrix = np.array(vectors)
        count, place = count + len(batch), batch[-1][0]
        yield words, matrix
    if header and count not in (rows, limit) and (count, words[-1]) != (rows + 1, GLOVES_UNKNOWN):
        raise InputError(f"{place}: the header promises {rows:,} words, not {count:,}. The file may be cut short.")


def _projector_entries(file: files.File, limit: int | None, encoding: str) -> Iterator[Block]:
    labels = files.File(labels_of(file.path))
    with labels.text(encoding) as stream:
        words = [line.strip(" \n") for line in stream if line.strip(" \n")]
    if any("\t" in word for word in words):
        raise InputError(f"{labels}: has several columns. Keep only the words, without a header.")
    count = dim = 0
    for batch in _batches(_lines(file, encoding), limit):
        dim = dim or len(batch[0][1].split())
        if (matrix := _matrix([line for _, line in batch], dim)) is None:
            matrix = np.array([_vector(line.split(), dim, place) for place, line in batch])
        count += len(batch)
        if count <= len(words):
            yield words[count - len(batch) : count], matrix
    if count != len(words[:limit]):
        raise InputError(f"{file}: needs one vector for each of the {len(words):,} words in {labels.path.name}.")


def _binary_entries(file: files.File, limit: int | None, encoding: str) -> Iterator[Block]:
    spaces = "A word may hold a space, which the binary format cannot mark"
    header = header_of(file)
    assert header is not None
    rows, dim = _promised(file, header, limit)
    entry = re.compile(rb"([^ ]{0,%d}) (.{%d})(\n?)" % (LONGEST_WORD, 4 * dim), re.DOTALL)
    longest = LONGEST_WORD + 4 * dim + 2
    count, wanted, unread = 0, min(rows, limit or rows), b""
    with file.binary() as stream:
        stream.readline()
        while count < wanted:
            more = stream.read(4 * _NUMBERS_AT_ONCE + longest)
            unread, at, words, found = unread + more, 0, [], []
            last_start = len(unread) - longest if more else len(unread)  # beyond it, an entry may be unfinished
            while at <= last_start and count < wanted:
                count += 1
                if not (match := entry.match(unread, at)):
                    raise InputError(
                        f"{file}: the header promises {rows:,} words, but it is cut short at word {count:,}."
                    )
                try:
                    words.append(match[1].decode(encoding))
                except UnicodeError:
                    raise InputError(
                        f"{file}: word {count:,} is not {encoding} text. {spaces}; or pass encoding=."
                    ) from None
                found.append(match)
                at = match.end()
            unread = unread[at:]
            matrix = np.frombuffer(b"".join([match[2] for match in found]), "<f4").reshape(-1, dim)
            # Bytes read out of step make huge numbers. word2vec's line break, which gensim omits, rules that out.
            is_huge = ~(np.abs(matrix).max(axis=1) < 1e9)
            for row in range(len(words)) if is_huge.any() or "\n" in "".join(words) else []:
                if "\n" in words[row] or (is_huge[row] and not found[row][3]):
                    raise InputError(f"{file}: the vector of the word {words[row]!r:.40} is damaged. {spaces}.")
            yield words, matrix
        if wanted != limit and unread + stream.read(3) not in (b"", b"\n", b"\r\n"):
            raise InputError(f"{file}: goes on after word {rows:,}, which the header says is the last. {spaces}.")
