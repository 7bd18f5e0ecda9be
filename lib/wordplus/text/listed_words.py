"""A text's tokens, for a vocabulary with words that its tokeniser would cut up, such as new_york or e-mail."""

from collections.abc import Callable, Iterable

import regex

from wordplus.text.tokens import WORD, Tokenizer

_MOST_PIECES = 24  # of a word within a longer text
_PIECES = {"words": regex.compile(rf"{WORD.pattern}|\s+|\S"), "whitespace": regex.compile(r"\S+|\s+")}


class ListedWords:
    """Takes, at each place in a text, the longest run of tokens and signs that is a listed word."""

    def __init__(self, tokenizer: Tokenizer, words: Iterable[str], find: Callable[[str], int | None]) -> None:
        self.tokenizer, self.find = tokenizer, find
        self.pieces = _PIECES.get(str(tokenizer.split))
        unusual = [word for word in map(str, words) if not word.isalnum()]
        self.compounds = [word for word in unusual if self.pieces and tokenizer(word) != [tokenizer.normalise(word)]]

    def __call__(self, text: str) -> list[str]:
        if isinstance(text, str) and self.find(text.strip()) is not None:
            return [text.strip()]
        if not (self.pieces and self.compounds and isinstance(text, str)):
            return self.tokenizer(text)
        pieces = [" ", *self.pieces.findall(self.tokenizer.normalise(text)), " "]
        tokens = []
        start = 1
        while start < len(pieces):
            stop = self._end_of_word(pieces, start)
            tokens += ["".join(pieces[start:stop])] if stop else self.tokenizer(pieces[start])
            start = stop or start + 1
        return tokens

    def _end_of_word(self, pieces: list[str], start: int) -> int | None:
        """Bare signs count only between spaces, so the full stop of a sentence is no word, though :) may be."""
        if pieces[start].isspace():
            return None
        for stop in range(min(start + _MOST_PIECES, len(pieces) - 1), start, -1):
            word = "".join(pieces[start:stop])
            if self.find(word) is not None and (WORD.search(word) or (pieces[start - 1] + pieces[stop]).isspace()):
                return stop
        return None
