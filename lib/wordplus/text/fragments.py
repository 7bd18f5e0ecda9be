"""The form in which every corpus reaches the tokeniser: short pieces of text, and boundaries between them."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import chain
from typing import IO

import regex

from wordplus.errors import InputError
from wordplus.storage.files import File

_PIECE_CHARACTERS = 1 << 18
_LAST_SPACE = regex.compile(r"(?r)\s")
_LAST_NON_WORD = regex.compile(r"(?r)[^\p{L}\p{M}\p{N}\p{Default_Ignorable_Code_Point}]")


class Boundary(IntEnum):
    """No window crosses a boundary. The values are what the id file stores."""

    PASSAGE = -1
    DOCUMENT = -2


# Text, tokens that the user made, or a boundary; with the line that it came from, for error messages.
Fragment = tuple[int, str | list[str] | Boundary]
Line = tuple[int, str]


def _whole_words(text: str) -> int:
    """How much of an unfinished text can be tokenised without cutting a word."""
    cut = _LAST_SPACE.search(text) or _LAST_NON_WORD.search(text)
    return cut.end() if cut else len(text)


def passage(number: int, text: str) -> Iterator[Fragment]:
    """A long one comes in pieces, so that memory stays bounded."""
    start = 0
    while len(text) - start > _PIECE_CHARACTERS:
        stop = start + _whole_words(text[start : start + _PIECE_CHARACTERS])
        yield number, text[start:stop]
        start = stop
    yield number, text[start:]
    yield number, Boundary.PASSAGE


def passages(number: int, text: str) -> Iterator[Fragment]:
    """One document whose every line is a passage."""
    start = 0
    while start <= len(text):
        stop = text.find("\n", start)
        stop = len(text) if stop < 0 else stop
        yield from passage(number, text[start:stop])
        start = stop + 1
    yield number, Boundary.DOCUMENT


def records(texts: Iterable[Line]) -> Iterator[Fragment]:
    """A document for each text."""
    return chain.from_iterable(passages(number, text) for number, text in texts)


def lines(file: File, stream: IO[str]) -> Iterator[Line]:
    """Numbered lines. A long one comes in pieces, of which only the last ends in a line break."""
    return chain.from_iterable(_blocks_of_lines(file, stream))


def _blocks_of_lines(file: File, stream: IO[str]) -> Iterator[Iterable[Line]]:
    number, unfinished = 1, ""
    while block := stream.read(_PIECE_CHARACTERS):
        if "\0" in block:
            number += block.count("\n", 0, block.index("\0"))
            raise InputError(f"{file}, line {number}: holds NUL characters. It is binary, or needs encoding='utf-16'.")
        *finished, unfinished = (unfinished + block).split("\n")
        yield enumerate([line + "\n" for line in finished], number)
        number += len(finished)
        if len(unfinished) >= _PIECE_CHARACTERS:
            cut = _whole_words(unfinished)
            yield [(number, unfinished[:cut])]
            unfinished = unfinished[cut:]
    if unfinished:
        yield [(number, unfinished)]
