"""Vector files: word2vec text and binary, GloVe, fastText `.vec`, and the Embedding Projector's pair of files.

gensim's reader is not used: it allocates whatever a header claims, pads a file that repeats a word,
and cannot say which line is wrong.
"""

import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO

import numpy as np

from wordplus.errors import InputError
from wordplus.static import foreign_models
from wordplus.static.space import Matrix, Space, require_size
from wordplus.static.token_ids import MAX_TOKEN_CHARACTERS
from wordplus.static.tokens import Tokenizer
from wordplus.storage import files

_HEADER = re.compile(r"\s*(\d+)\s+(\d+)\s*")
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_LONGEST_LINE = 1 << 22

Entry = tuple[str, Matrix]


def load_vectors(path: files.PathLike, *, limit: int | None = None, encoding: str = "utf-8") -> Space:
    """Read the first `limit` words of a vector file, compressed or not. A repeated word keeps its first vector."""
    if limit is not None and not (isinstance(limit, int) and limit > 0):
        raise InputError(f"limit must be a positive whole number, not {limit!r}.")
    file = files.single_file(path)
    with file.binary() as stream:
        opening = stream.read(4096)
    if opening.startswith(foreign_models.FASTTEXT_MAGIC):
        keyed = foreign_models.read_fasttext(file.path, encoding, vectors_only=True)
        return _collect(file, zip(keyed.index_to_key, keyed.vectors, strict=True), limit)
    if opening.startswith(foreign_models.PICKLE_MAGIC):
        raise InputError(f"{file}: a pickle, not a vector file. For a gensim model, use wp.load_model.")
    first_line, _, rest = opening.partition(b"\n")
    has_header = _HEADER.fullmatch(first_line.decode("latin-1"))
    if has_header and "16" not in encoding and (_CONTROL_BYTES.search(rest) or not _ends_in_number(rest)):
        with file.binary() as stream:
            return _collect(file, _binary_entries(file, stream, limit, encoding), limit)
    with file.text(encoding, newline=None) as text:
        return _collect(file, _text_entries(file, text, limit), limit)


def _ends_in_number(rest: bytes) -> bool:
    """Whether what follows the first word is written out in digits."""
    return bool(re.match(rb"\s*(\S+[ \t]+\S*[-+.\dnN]|$)", rest))


def _collect(file: files.File, entries: Iterable[Entry], limit: int | None) -> Space:
    words: dict[str, None] = {}
    numbers, repeats = bytearray(), 0
    for word, vector in islice(entries, limit):
        if word in words:
            repeats += 1
        else:
            words[word] = None
            numbers += vector.tobytes()
    if not words:
        raise InputError(f"{file}: holds no vectors.")
    if repeats:
        warnings.warn(f"{file}: {repeats:,} repeated words kept their first vector.", stacklevel=3)
    # A cased vocabulary keeps the case of sentences; look-ups still fall back on other spellings.
    tokenizer = Tokenizer(lowercase=all(word == word.lower() for word in words))
    return Space(words, np.frombuffer(numbers, np.float32).reshape(len(words), -1), tokenizer)


def _promised(file: files.File, header: re.Match[str], limit: int | None) -> tuple[int, int]:
    rows, dim = int(header[1]), int(header[2])
    require_size(min(rows, limit or rows), dim, f"{file}, line 1")
    if dim == 0:
        raise InputError(f"{file}, line 1: the header promises vectors of no dimensions.")
    return rows, dim


def _text_entries(file: files.File, stream: IO[str], limit: int | None) -> Iterator[Entry]:
    numbered = enumerate(iter(lambda: stream.readline(_LONGEST_LINE), ""), 1)
    lines: Iterator[tuple[int, str]] = ((number, line) for number, line in numbered if line.strip())
    number, first = next(lines, (0, ""))
    if "\0" in first:
        raise InputError(f"{file}, line 1: holds NUL characters. It is not a vector file, or needs encoding='utf-16'.")
    if header := _HEADER.fullmatch(first):
        rows, dim = _promised(file, header, limit)
    else:
        rows, dim, lines = None, len(first.split()) - 1, chain([(number, first)] if first else [], lines)
    read = 0
    for read, (number, line) in enumerate(lines, 1):
        # Split from the right, and on ASCII blanks only: real vocabularies hold ". . ." and no-break spaces.
        cells = [cell for cell in line.rstrip("\n").replace("\t", " ").split(" ") if cell]
        word = " ".join(cells[:-dim])
        try:
            if dim < 1 or not word or (len(cells) > dim + 1 and re.fullmatch(r"-?\d*\.\d+(e-?\d+)?", cells[-dim - 1])):
                raise ValueError(f"found {len(cells) - 1}")
            with np.errstate(over="ignore"):
                vector = np.array(cells[-dim:], np.float32)
            if not np.isfinite(vector).all():
                raise ValueError("one is not finite")
        except ValueError as error:
            raise InputError(f"{file}, line {number}: expected a word and {dim} numbers ({error}).") from None
        if not line.endswith("\n") and _looks_cut(cells[-dim:]):
            raise InputError(f"{file}, line {number}: the file is cut short, in the middle of its last number.")
        require_size(read, dim, file)
        yield word, vector
    if rows is not None and read != rows:
        cut = " The file is cut short." if read < rows else ""
        raise InputError(f"{file}, line {number}: the header promises {rows:,} words, but there are {read:,}.{cut}")


def _looks_cut(numbers: list[str]) -> bool:
    """Whether an unfinished line's last number has clearly fewer digits than all before it."""
    digits = [len(number.lstrip("-")) for number in numbers]
    return len(digits) > 2 and digits[-1] < min(digits[:-1]) - (len(set(digits[:-1])) > 1) and float(numbers[-1]) != 0


def _binary_entries(file: files.File, stream: IO[bytes], limit: int | None, encoding: str) -> Iterator[Entry]:
    header = _HEADER.fullmatch(stream.readline().decode("latin-1"))
    assert header is not None
    rows, dim = _promised(file, header, limit)
    for row in range(1, rows + 1):
        word = bytearray()
        while (byte := stream.read(1)) not in (b" ", b"") and len(word) <= 4 * MAX_TOKEN_CHARACTERS:
            word += byte
        numbers = stream.read(4 * dim)
        if byte != b" " or len(numbers) < 4 * dim:
            raise InputError(f"{file}: the header promises {rows:,} words, but the file is cut short at word {row:,}.")
        try:
            yield word.lstrip(b"\n").decode(encoding), np.frombuffer(numbers, "<f4")
        except UnicodeError:
            raise InputError(
                f"{file}: word {row:,} is not {encoding} text. Name its encoding with encoding=."
            ) from None
