"""The corpora that have a name: their files, and how each is read."""

import html
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from wordplus.storage import downloads, paths
from wordplus.storage.files import File
from wordplus.text import documents, fragments, xml_texts
from wordplus.text.fragments import Boundary, Fragment

Streams = Iterator[tuple[str, Iterable[Fragment]]]  # each file's name, for error messages, with its pieces

_SAMPLE = ("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2", "lee_background.cor")
_CLASSIC_BYTES = 5_000_000  # a little under a million tokens
_HEADER_END = regex.compile(r"(?s)\*\*\* ?START OF TH\w+ PROJECT.*?\*\*\*")
_FOOTER_START = regex.compile(r"\*\*\* ?END OF TH\w+ PROJECT")
_CREDITS = ("produced by ", "e-text prepared by ")
_ABOUT_THE_EDITION = regex.compile(r"project\s+gutenberg|gutenberg(?:\s+project|\.org|\.net)|\be-?texts?\b")
_COPYRIGHT_NOTICE = regex.compile(r"©|\bcopyright (?:\(c\) )?\d{4}|all rights reserved")
_ITALICS = regex.compile(r"</?i>")
_TAG = regex.compile(r"</?(?!doc\b)[a-zA-Z][a-zA-Z0-9]*(?: [^<>]*)?/?>")
_ENTITY = regex.compile(r"&(?:amp;)*(#?\w+;)")
_STATUTE_TEXT = (
    *("MomenttiKooste", "MomenttiKohtaKooste", "MomenttiJohdantoKooste"),
    *("KappaleKooste", "SaadosKappaleKooste"),
)


def _each(read: Callable[[File], Iterable[Fragment]]) -> Callable[[list[File]], Streams]:
    return lambda found: ((str(file), read(file)) for file in found)


def _as_any_file(layout: str) -> Callable[[list[File]], Streams]:
    return _each(partial(documents.read, how=documents.Reading(layout=layout)))


def _xml(within: str | None, *only: str) -> Callable[[list[File]], Streams]:
    return _each(partial(xml_texts.read, selection=xml_texts.Selection(within, only)))


def _book(file: File) -> Iterator[Fragment]:
    """A Project Gutenberg book's paragraphs, without its licence and the notes on the electronic edition."""
    is_latin_1 = file.path.name.endswith("-8.txt") or "merrimack" in file.path.name.lower()
    with file.text("latin-1" if is_latin_1 else "utf-8") as stream:
        text = stream.read()
    text = _FOOTER_START.split(_HEADER_END.split(text, 1)[-1], 1)[0]
    for paragraph in regex.split(r"\n\s*\n", _ITALICS.sub("", text)):
        lower = paragraph.lower().lstrip()
        could_be_a_note = "gutenberg" in lower or "text" in lower  # far quicker than the pattern
        if not (lower.startswith(_CREDITS) or (could_be_a_note and _ABOUT_THE_EDITION.search(lower))):
            yield from fragments.passage(0, paragraph)
    yield 0, Boundary.DOCUMENT


def _articles_with_html(file: File) -> Iterator[Fragment]:
    def cleaned(line: str) -> str:
        if "&" in line:
            line = _ENTITY.sub(lambda found: html.unescape(f"&{found[1]}"), line)
        return _TAG.sub(" ", line) if "<" in line else line

    return documents.extracted_articles((number, cleaned(line)) for number, line in documents.lines(file))


def _distinct_articles(found: list[File]) -> Iterator[tuple[File, list[str]]]:
    seen = set()
    for file in found:
        for _, text in documents.json_texts(file, "utf-8", "content_original"):
            if hash(text) not in seen:
                seen.add(hash(text))
                yield file, [line for line in map(str.strip, text.split("\n")) if line]


def _is_notice(line: str) -> bool:
    lower = line.lower()
    return len(line) < 300 and ("©" in line or "right" in lower) and bool(_COPYRIGHT_NOTICE.search(lower))


def _news(found: list[File]) -> Streams:
    """A line that occurs twice is read once. One that occurs more often is an advertisement or a notice."""
    every_line = np.fromiter((hash(line) for _, lines in _distinct_articles(found) for line in lines), np.int64)
    hashes, counts = np.unique(every_line, return_counts=True)
    twice, unwanted = set(hashes[counts == 2].tolist()), set(hashes[counts > 2].tolist())
    for file, lines in _distinct_articles(found):
        kept = []
        for line in lines:
            if hash(line) not in unwanted and not _is_notice(line):
                kept.append(line)
            if hash(line) in twice:
                unwanted.add(hash(line))
        yield str(file), fragments.passages(0, "\n".join(kept))


class Named(NamedTuple):
    rough_tokens: float
    read: Callable[[list[File]], Streams]


CORPORA = {
    "sample": Named(5e5, _as_any_file("lines")),
    "wikipedia": Named(65e6, _as_any_file("lines")),
    "gutenberg": Named(20e6, _as_any_file("paragraphs")),
    "classic": Named(9e5, _as_any_file("paragraphs")),
    "text8": Named(17e6, _as_any_file("lines")),
    "gutenberg-all": Named(210e6, _each(_book)),
    "news": Named(36e6, _news),
    "wikipedia-2014": Named(63e6, _each(_articles_with_html)),
    "finnish-books": Named(10e6, _each(_book)),
    "finnish-statutes": Named(28e6, _xml(None, *_STATUTE_TEXT)),
    "slovenian-parliament": Named(11e6, _xml("sp", "p")),
    "slovenian-novels": Named(5.7e6, _xml("body", "p", "l")),
    "croatian-novels": Named(1.4e6, _xml("body", "p", "l")),
}


def paths_of(name: str) -> list[Path]:
    if name == "sample":
        return [paths.gensim_data(file) for file in _SAMPLE]
    if name != "classic":
        return downloads.fetch(name)
    chosen, room = [], _CLASSIC_BYTES
    for book in downloads.fetch("gutenberg")[::13]:  # a stride, to spread the slice over authors
        if book.stat().st_size <= room:
            chosen.append(book)
            room -= book.stat().st_size
    return chosen
