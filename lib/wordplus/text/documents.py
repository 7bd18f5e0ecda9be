"""Corpus files, in the formats people have, as a stream of text pieces and boundaries."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import regex

from wordplus.errors import InputError
from wordplus.storage.files import File
from wordplus.text import fragments, table_texts, xml_texts
from wordplus.text.fragments import Boundary, Fragment, Line

LAYOUTS = ("auto", "lines", "paragraphs")
DEFAULT_COLUMN = "text"
TABLES = {".csv", ".tsv"}
JSON = {".jsonl", ".ndjson", ".json"}
NOT_TEXT = {
    *(".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".epub", ".odt", ".ods", ".rtf", ".ipynb"),
    *(".tar", ".tgz", ".7z", ".rar", ".zst", ".parquet"),
}
MARKUP = {".html", ".htm", ".xhtml", ".conll", ".conllu", ".vrt", ".tex", ".srt", ".vtt"}

_OPENING_CHARACTERS = 1 << 14
_LEFT_BY_EXTRACTOR = regex.compile(r"</?(?:br|dl|poem|ref|span)\b[^<>]*>")
_XML_ROOT = regex.compile(r"(?s)(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE(?:\[.*?\]|[^>\[])*+>\s*)*+<(?:\w+:)?([\w.]+)")
_SIGNS_OF_MARKUP = {
    # <s> and </s> mark the sentences of many plain corpora.
    "HTML or XML": regex.compile(r"(?is)\A<(?:\?xml|!doctype|html)|\A<(?!s>|unk>)[a-z!].*</(?!s>)[a-z][\w:.-]*>"),
    "CoNLL": regex.compile(r"(?m)^1(?:\t[^\t\n]+){9}\n(?:\d+-\d+\t.*\n)?2(?:\t[^\t\n]+){9}$"),
    "LaTeX": regex.compile(r"(?m)^\\documentclass\b"),
    "RTF": regex.compile(r"\A\{\\rtf"),
    "subtitle": regex.compile(r"(?m)^[\d:]+[,.]\d{3} --> [\d:]+"),
}


class Reading(NamedTuple):
    encoding: str = "utf-8"
    column: str = DEFAULT_COLUMN
    layout: str = "auto"
    separator: str | None = None
    beside_tables: bool = False  # the column and separator may be meant for other files of the corpus


def read(file: File, how: Reading) -> Iterable[Fragment]:
    if file.suffix in NOT_TEXT or file.suffix == ".zip":
        raise InputError(
            f"{file}: a {file.suffix} file is not plain text. Save or unpack it as text, CSV or JSON Lines."
        )
    if file.suffix in TABLES:
        return _table(file, how)
    if file.suffix in JSON:
        return fragments.records(json_texts(file, how.encoding, how.column))
    opening = file.opening(_OPENING_CHARACTERS, how.encoding).lstrip()
    root = found[1] if (found := _XML_ROOT.match(opening)) else None
    if root == "mediawiki":
        return fragments.records(xml_texts.dump_articles(file, how.encoding))
    if root in {"TEI", "TEI.2", "teiCorpus"}:
        return xml_texts.read(file, how.encoding)
    if regex.match(r'\{"[^"\n]+": ?', opening):  # WikiExtractor --json writes files without an ending
        return fragments.records(json_texts(file, how.encoding, how.column))
    if opening.startswith("<doc ") and file.suffix not in MARKUP:
        return extracted_articles(lines(file, how.encoding))
    if opening and how.layout == "auto":
        _refuse_markup(file, opening)
    if _is_table(opening, how):
        return _table(file, how)
    return plain_text(lines(file, how.encoding), how.layout)


def _refuse_markup(file: File, opening: str) -> None:
    kinds = [kind for kind, sign in _SIGNS_OF_MARKUP.items() if sign.search(opening)]
    if kinds or file.suffix in {*MARKUP, ".xml"}:
        raise InputError(
            f"{file}: holds {(kinds or [file.suffix])[0]} markup, which would be trained on as words. Save its text "
            "as plain text, CSV, JSON Lines or TEI. To read it as it stands, give layout='lines'."
        )


def _is_table(opening: str, how: Reading) -> bool:
    """Whether a file whose ending says nothing is a table: the user says so, or it plainly has a header."""

    def names_the_column(line: str) -> bool:
        return how.column.lower() in [cell.strip(' "').lower() for cell in regex.split(r"[\t,;|]", line)]

    top = opening.split("\n")[:10]
    if how.column != DEFAULT_COLUMN or how.separator is not None:
        return not how.beside_tables or any(map(names_the_column, top))
    with_cells = [line for line in top if "\t" in line.strip() or regex.fullmatch(r"\S*[,;]\S*", line)]
    return how.layout == "auto" and any(map(names_the_column, with_cells))


def _table(file: File, how: Reading) -> Iterator[Fragment]:
    return fragments.records(table_texts.read(file, how.column, how.encoding, separator=how.separator))


def lines(file: File, encoding: str = "utf-8") -> Iterator[Line]:
    with file.text(encoding) as stream:
        yield from fragments.lines(file, stream)


def _looks_wrapped(top: list[str]) -> bool:
    """Hard-wrapped prose has blank lines, and otherwise lines that mostly stop just short of one margin."""
    inner = [len(line.rstrip()) for line, after in zip(top, top[1:], strict=False) if line.strip() and after.strip()]
    has_gaps = any(line.strip() and not after.strip() for line, after in zip(top, top[1:], strict=False))
    return (
        has_gaps and bool(inner) and max(inner) <= 120 and sum(55 <= width <= 100 for width in inner) > len(inner) / 2
    )


def plain_text(numbered: Iterator[Line], layout: str) -> Iterator[Fragment]:
    opening = list(islice(numbered, 1))
    if layout == "auto":
        while 0 < len(opening) < 2000 and len(opening[-1][1]) < 1000 and (line := next(numbered, None)):
            opening.append(line)
        layout = "paragraphs" if _looks_wrapped([text for _, text in opening]) else "lines"
    number = 0
    for number, text in chain(opening, numbered):
        yield number, text
        if layout == "lines" and text.endswith("\n"):
            yield number, Boundary.DOCUMENT
        elif layout == "paragraphs" and text.isspace():
            yield number, Boundary.PASSAGE
    yield number, Boundary.DOCUMENT


def extracted_articles(numbered: Iterable[Line]) -> Iterator[Fragment]:
    """WikiExtractor's output."""
    number = 0
    for number, text in numbered:
        if text.isspace():
            continue
        if "<" in text:
            if text.startswith(("<doc ", "</doc>")):
                yield number, Boundary.DOCUMENT
                continue
            text = _LEFT_BY_EXTRACTOR.sub(" ", text)
        yield number, text
        if text.endswith("\n"):
            yield number, Boundary.PASSAGE
    yield number, Boundary.DOCUMENT


def json_texts(file: File, encoding: str, key: str) -> Iterator[Line]:
    for number, record in _json_records(file, encoding):
        if not isinstance(record, dict) or not isinstance(record.get(key, 0), str | None):
            keys = f" Its keys are: {', '.join(islice(record, 20))}." if isinstance(record, dict) else ""
            raise InputError(f"{file}, line {number}: no text under the key {key!r}.{keys} Name the key with column=.")
        yield number, record[key] or ""


def _json_records(file: File, encoding: str) -> Iterator[tuple[int, Any]]:
    """An object on each line; or else one value, an object or a list of them, that fills the file."""
    with file.text(encoding) as stream:
        for number, line in enumerate(stream, 1):
            if line.isspace():
                continue
            spans_lines = bool(regex.match(r"\s*(?:\[|\{\s*$)", line))
            try:
                value = json.loads(line + stream.read() if spans_lines else line)
            except json.JSONDecodeError as error:
                at = number + (error.lineno - 1 if spans_lines else 0)
                raise InputError(f"{file}, line {at}: not valid JSON or JSON Lines ({error.msg}).") from None
            except RecursionError:
                raise InputError(f"{file}, line {number}: the JSON is nested too deeply.") from None
            for record in value if isinstance(value, list) else [value]:
                yield number, record
