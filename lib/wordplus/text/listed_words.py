"""A text's tokens, for a vocabulary with words that its tokeniser would cut up, such as new_york or e-mail."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count

import numpy as np
import regex
from numpy.typing import NDArray

from wordplus.errors import InputError
from wordplus.text.fragments import Boundary
from wordplus.text.tokens import WORD, Tokenizer, fold

_MOST_PIECES = 24  # of a word within a longer text
_STOPS = set(".,;:!?")
_WORTH_SCANNING = 10_000  # characters
_PIECES = {"words": regex.compile(rf"{WORD.pattern}|\s+|\S"), "whitespace": regex.compile(r"\S+|\s+")}


class ListedWords:
    """Takes, at each place in a text, the longest run of tokens and signs that is a listed word."""

    def __init__(self, tokenizer: Tokenizer, words: Iterable[str], find: Callable[[str], int | None]) -> None:
        self.tokenizer, self.find = tokenizer, find
        self.pieces = _PIECES.get(str(tokenizer.split))
        unusual = {tokenizer.normalise(word) for word in map(str, words) if not word.isalnum()}
        self.compounds = {word for word in unusual if self.pieces and word.strip() and tokenizer(word) != [word]}
        self.openings = {fold("".join(self.pieces.findall(word)[:2])) for word in self.compounds if self.pieces}

    def __call__(self, text: str) -> list[str]:
        return [text.strip()] if self.is_one_word(text) else self.within(text)

    def is_one_word(self, text: str) -> bool:
        """Whether the whole text is a listed word that might be cut up."""
        if self.pieces:
            return bool(self.compounds) and self.tokenizer.normalise(text).strip() in self.compounds
        return bool(text.strip()) and self.find(text.strip()) is not None

    def within(self, text: str) -> list[str]:
        if not (self.pieces and self.compounds):
            return self.tokenizer(text)
        pieces = [" ", *self.pieces.findall(self.tokenizer.normalise(text)), " "]
        tokens = []
        start = 1
        while start < len(pieces) - 1:
            if pieces[start].isspace():
                start += 1
                continue
            stop = self._end_of_word(pieces, start)
            tokens += ["".join(pieces[start:stop])] if stop else self.tokenizer(pieces[start])
            start = stop or start + 1
        return tokens

    def first_cut(self, texts: Sequence[str]) -> Tokenizer | None:
        """A built-in tokeniser after whose cuts `within` finds the same words in these texts, if there is one."""
        if (
            not self.pieces
            or any(len(word.split()) != 1 for word in self.compounds)
            or any(map(self.is_one_word, texts))
        ):
            return None
        return Tokenizer("whitespace") if self.compounds else self.tokenizer

    def _end_of_word(self, pieces: list[str], start: int) -> int | None:
        """Bare signs count only between spaces, so the full stop of a sentence is no word, though :) may be."""
        if self.openings.isdisjoint([fold(pieces[start]), fold(pieces[start] + pieces[start + 1])]):
            return None
        for stop in range(min(start + _MOST_PIECES, len(pieces) - 1), start, -1):
            word = "".join(pieces[start:stop])
            if stop > start + 1 and pieces[stop - 1] in _STOPS and self.find(word[:-1]) is not None:
                continue  # "sat." ends a sentence, though "Sat." be listed too
            if self.find(word) is not None and (WORD.search(word) or (pieces[start - 1] + pieces[stop]).isspace()):
                return stop
        return None


def numbered(split: Callable[[str], list[str]], texts: Sequence[str]) -> tuple[NDArray[np.int32], list[str]]:
    """The numbers of all the texts' tokens, with −1 after each text; and the token for each number."""
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise InputError(f"Text {number} is {text!r:.40}, not a string.")
    numbers: dict[str, int] = defaultdict(count().__next__)
    size = sum(map(len, texts))
    if isinstance(split, ListedWords) and size > _WORTH_SCANNING and (cut := split.first_cut(texts)):
        from wordplus.text import scanning

        scanner = scanning.Scanner(cut, numbers, split.within if split.compounds else cut, size)
        blocks = scanning.as_bytes(fragment for text in texts for fragment in (text, Boundary.PASSAGE))
        return np.concatenate(list(map(scanner, blocks))), list(numbers)
    ids: list[int] = []
    for text in texts:
        ids += [*map(numbers.__getitem__, split(text)), Boundary.PASSAGE]
    return np.array(ids, np.int32), list(numbers)
