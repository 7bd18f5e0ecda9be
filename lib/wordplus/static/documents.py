"""Corpus files, in the formats people have, as a stream of text pieces and boundaries."""

import csv
import json
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import chain, islice
from typing import IO
from xml.etree import ElementTree

import regex

from wordplus.errors import InputError
from wordplus.storage.files import File

LAYOUTS = ("auto", "lines", "paragraphs")
_PIECE_CHARACTERS = 1 << 18
_MARKUP = regex.compile(r"</?(?:br|dl|poem|ref|span)\b[^<>]*>")  # what WikiExtractor lets through
_LAST_SPACE = regex.compile(r"(?r)\s")
_LAST_NON_WORD = regex.compile(r"(?r)[^\p{L}\p{M}\p{N}]")
_NOT_TEXT = {".pdf", ".doc", ".docx", ".xls", ".xlsx", ".epub", ".odt", ".rtf", ".tar", ".tgz", ".parquet"}


class Boundary(IntEnum):
    """No window crosses a boundary. The values are what the id file stores."""

    PASSAGE = -1
    DOCUMENT = -2


# Text, tokens that the user made, or a boundary; with the line that it came from, for error messages.
Piece = tuple[int, str | list[str] | Boundary]


def read(file: File, encoding: str, column: str, layout: str) -> Iterator[Piece]:
    if file.suffix in _NOT_TEXT:
        raise InputError(
            f"{file}: a {file.suffix} file is not plain text. Save or unpack it as text, CSV or JSON Lines."
        )
    with file.text(encoding) as stream:
        if file.suffix in {".csv", ".tsv"}:
            yield from _records(_csv_texts(file, stream, column))
            return
        if file.suffix in {".jsonl", ".ndjson", ".json"}:
            yield from _records(_json_texts(file, stream, column))
            return
        opening = stream.read(4096).lstrip()
    with file.text(encoding) as stream:
        if regex.match(r"(<\?xml[^>]*>\s*)?<mediawiki", opening):
            yield from _records(_dump_articles(file, stream))
        elif regex.match(r'\{"id": ', opening):  # WikiExtractor --json writes files without an ending
            yield from _records(_json_texts(file, stream, column))
        elif opening.startswith("<doc "):
            yield from _extracted_articles(_lines(file, stream))
        else:
            yield from _plain_text(_lines(file, stream), layout)


def passages(number: int, text: str) -> Iterator[Piece]:
    """One document whose every line is a passage."""
    for line in text.split("\n"):
        yield number, line
        yield number, Boundary.PASSAGE
    yield number, Boundary.DOCUMENT


def _records(texts: Iterable[tuple[int, str]]) -> Iterator[Piece]:
    return chain.from_iterable(passages(number, text) for number, text in texts)


def _lines(file: File, stream: IO[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines. A long one comes in pieces, cut between words, so that memory stays bounded."""
    number, carried = 1, ""
    while piece := stream.readline(_PIECE_CHARACTERS):
        if "\0" in piece:
            raise InputError(f"{file}, line {number}: holds NUL characters. It is binary, or needs encoding='utf-16'.")
        piece, carried = carried + piece, ""
        is_cut_off = len(piece) >= _PIECE_CHARACTERS and not piece.endswith("\n")
        if is_cut_off and (cut := _LAST_SPACE.search(piece) or _LAST_NON_WORD.search(piece)):
            piece, carried = piece[: cut.end()], piece[cut.end() :]
        yield number, piece
        number += piece.endswith("\n")
    if carried:
        yield number, carried


def _looks_wrapped(lines: list[str]) -> bool:
    """Hard-wrapped prose has blank lines, and otherwise lines that mostly stop just short of one margin."""
    inner = [
        len(line.rstrip()) for line, after in zip(lines, lines[1:], strict=False) if line.strip() and after.strip()
    ]
    has_gaps = any(line.strip() and not after.strip() for line, after in zip(lines, lines[1:], strict=False))
    return (
        has_gaps and bool(inner) and max(inner) <= 120 and sum(55 <= width <= 100 for width in inner) > len(inner) / 2
    )


def _plain_text(lines: Iterator[tuple[int, str]], layout: str) -> Iterator[Piece]:
    opening = list(islice(lines, 1))
    if layout == "auto":
        while 0 < len(opening) < 2000 and len(opening[-1][1]) < 1000 and (line := next(lines, None)):
            opening.append(line)
        layout = "paragraphs" if _looks_wrapped([text for _, text in opening]) else "lines"
    number = 0
    for number, text in chain(opening, lines):
        yield number, text
        if layout == "lines" and text.endswith("\n"):
            yield number, Boundary.DOCUMENT
        elif layout == "paragraphs" and text.isspace():
            yield number, Boundary.PASSAGE
    yield number, Boundary.DOCUMENT


def _extracted_articles(lines: Iterator[tuple[int, str]]) -> Iterator[Piece]:
    number = 0
    for number, text in lines:
        if text.startswith(("<doc ", "</doc>")):
            yield number, Boundary.DOCUMENT
        elif not text.isspace():
            yield number, _MARKUP.sub(" ", text) if "<" in text else text
            if text.endswith("\n"):
                yield number, Boundary.PASSAGE
    yield number, Boundary.DOCUMENT


def _json_texts(file: File, stream: IO[str], column: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(stream, 1):
        if line.isspace():
            continue
        try:
            record = json.loads(line)
        except json.JSONDecodeError as error:
            raise InputError(f"{file}, line {number}: not one JSON object per line ({error.msg}).") from None
        if not isinstance(record, dict) or not isinstance(record.get(column, 0), str | None):
            raise InputError(f"{file}, line {number}: no text under the key {column!r}. Name the key with column=.")
        yield number, record[column] or ""


def _csv_texts(file: File, stream: IO[str], column: str) -> Iterator[tuple[int, str]]:
    csv.field_size_limit(2**31 - 1)
    for skipped, line in enumerate(islice(stream, 10), 1):  # noqa: B007 (the count is used below)
        headers = {
            mark: [name.strip().lower() for name in next(csv.reader([line], delimiter=mark), [])] for mark in ",;\t"
        }
        fitting = [mark for mark, names in headers.items() if column.lower() in names]
        if fitting:
            break
    else:
        raise InputError(f"{file}, line 1: no column is named {column!r}. Name the text column with column=.")
    delimiter = max(fitting, key=lambda mark: len(headers[mark]))
    position, width = headers[delimiter].index(column.lower()), len(headers[delimiter])
    reader = csv.reader(stream, delimiter=delimiter, quotechar=None if delimiter == "\t" else '"', strict=True)
    number = skipped + 1
    try:
        for row in reader:
            if not "".join(row).strip():
                row = []
            elif width == 1:
                row = [delimiter.join(row)]
            if any(row) and (len(row) <= position or any(row[width:])):
                raise csv.Error(f"{len(row)} fields under {width} column names")
            if any(row):
                yield number, row[position]
            number = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{file}, line {number}: a quote or separator is out of place ({error}).") from None


def _dump_articles(file: File, stream: IO[str]) -> Iterator[tuple[int, str]]:
    from gensim.corpora.wikicorpus import filter_wiki

    events = ElementTree.iterparse(stream, events=("start", "end"))
    try:
        _, root = next(events)
        for event, page in events:
            if event == "end" and page.tag.rpartition("}")[2] == "page":
                if page.findtext("{*}ns", "0") == "0" and page.find("{*}redirect") is None:
                    yield 0, filter_wiki(page.findtext("{*}revision/{*}text") or "")
                root.clear()
    except ElementTree.ParseError as error:
        raise InputError(f"{file}, line {error.position[0]}: the XML is damaged or cut short ({error}).") from None
