"""Project Gutenberg's books, without their licence and the notes on the electronic edition."""

from collections.abc import Iterator

import regex

from wordplus.text import fragments
from wordplus.text.fragments import Boundary, Fragment

HEADER_END = regex.compile(r"(?s)\*\*\* ?START OF TH\w+ PROJECT.*?\*\*\*")
_FOOTER_START = regex.compile(r"\*\*\* ?END OF TH\w+ PROJECT")
_CREDITS = ("produced by ", "e-text prepared by ")
_ABOUT_THE_EDITION = regex.compile(r"project\s+gutenberg|gutenberg(?:\s+project|\.org|\.net)|\be-?texts?\b")
_ITALICS = regex.compile(r"</?i>")


def book(after_header: str) -> Iterator[Fragment]:
    text = _FOOTER_START.split(after_header, 1)[0]
    for paragraph in regex.split(r"\n\s*\n", _ITALICS.sub("", text)):
        lower = paragraph.lower().lstrip()
        could_be_a_note = "gutenberg" in lower or "text" in lower  # far quicker than the pattern
        if not (lower.startswith(_CREDITS) or (could_be_a_note and _ABOUT_THE_EDITION.search(lower))):
            yield from fragments.passage(paragraph)
    yield Boundary.DOCUMENT


def books(text: str) -> Iterator[Fragment]:
    """A user may have joined several in one file."""
    for after_header in HEADER_END.split(text)[1:]:
        yield from book(after_header)
