"""The one tokeniser that training and scoring share."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import regex

from wordplus.errors import InputError, require_choice

Splitter = Callable[[str], Iterable[str]]

# Python's own \w stops at combining marks, which would cut Hindi or Thai words to pieces.
WORD = regex.compile(r"[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}]|[\u200c\u200d](?=\p{L}))*")
_BUILT_IN: dict[str, Splitter] = {"words": WORD.findall, "whitespace": str.split}
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")


def fold(word: str) -> str:
    """The spelling that a word shares with its variants in letter case, composition and invisible characters."""
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", _lower(_INVISIBLE.sub("", word)))


def _lower(word: str) -> str:
    return word.lower().replace("i\u0307", "i")  # Python lowers İ to an i with a second dot


@dataclass(frozen=True)
class Tokenizer:
    """Composes accents (NFC), splits, and lower-cases unless told not to.

    `split` is "words" (runs of letters, marks and digits), "whitespace", or any function.
    It is None for a model whose own function was not given back when it was loaded.
    """

    split: str | Splitter | None = "words"
    lowercase: bool = True

    def __post_init__(self) -> None:
        if self.split is str.split:
            object.__setattr__(self, "split", "whitespace")
        if self.split is not None and not callable(self.split):
            require_choice("tokenizer", self.split, _BUILT_IN)

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.split, str)

    def normalise(self, token: str) -> str:
        return unicodedata.normalize("NFC", token.lower() if self.lowercase else token)

    def __call__(self, text: str) -> list[str]:
        if self.split is None:
            raise InputError(
                "This model was trained with a tokeniser of your own, which a model file cannot hold. "
                "Pass it again: wp.load_model(path, tokenizer=...)."
            )
        split = _BUILT_IN[self.split] if isinstance(self.split, str) else self.split
        return [self.normalise(token) for token in split(unicodedata.normalize("NFC", text)) if token.strip()]

    def describe(self) -> dict[str, Any]:
        return {"split": self.split if self.is_built_in else None, "lowercase": self.lowercase}
