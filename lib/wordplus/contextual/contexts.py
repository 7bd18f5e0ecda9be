"""A text with its target words, located by character offset."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import regex

from wordplus.errors import InputError, require_choice
from wordplus.static.tokens import WORD

MAX_CONTEXT_CHARACTERS = 100_000
CLEANINGS = ("stop words", "punctuation", "digits", "case")
TAG = regex.compile(r"(</?strong>)", regex.IGNORECASE)

Span = tuple[int, int]


class Context(NamedTuple):
    text: str
    spans: tuple[Span, ...]

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    def marked(self) -> str:
        text = self.text
        for start, end in sorted(self.spans, reverse=True):
            text = f"{text[:start]}<strong>{text[start:end]}</strong>{text[end:]}"
        return text


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"a context must be text, not {text!r:.40}.")
    if len(text) > MAX_CONTEXT_CHARACTERS:
        raise InputError(f"a context of {len(text):,} characters is over the limit of {MAX_CONTEXT_CHARACTERS:,}.")
    return unicodedata.normalize("NFC", text)


def parse(marked: str, count: int = 2) -> Context:
    """Strip the <strong> marks, of which there must be `count`, and note where they stood."""
    parts = TAG.split(_checked(marked))
    tags = [tag.lower() for tag in parts[1::2]]
    if tags != ["<strong>", "</strong>"] * count:
        opened, closed = tags.count("<strong>"), tags.count("</strong>")
        wanted = {1: "one word", 2: "two words"}.get(count, f"{count} words")
        raise InputError(
            f"mark exactly {wanted} as <strong>word</strong>; this text opens {opened} and closes {closed}."
        )
    text, spans = "", []
    for position, part in enumerate(parts[::2]):
        if position % 2:
            if not part.strip():
                raise InputError("a <strong> mark is empty.")
            spans.append((len(text) + len(part) - len(part.lstrip()), len(text) + len(part.rstrip())))
        text += part
    return Context(text, tuple(spans))


def as_contexts(given: Iterable[Context | str] | str) -> list[Context]:
    """What an encoder was handed. A string may have any number of <strong> marks, but not none."""
    return [
        one if isinstance(one, Context) else parse(one, max(1, _checked(one).lower().count("<strong>")))
        for one in ([given] if isinstance(given, str | Context) else given)
    ]


def locate(text: str, words: Iterable[str]) -> Context:
    """Find words in a text that has no marks. Each must occur exactly once, in any letter case."""
    text, spans = _checked(text), []
    for word in words:
        pattern = rf"(?<![\p{{L}}\p{{M}}\p{{N}}]){regex.escape(_checked(word))}(?![\p{{L}}\p{{M}}\p{{N}}])"
        found = [match.span() for match in regex.finditer(pattern, text, regex.IGNORECASE)]
        if len(found) != 1 or not word:
            raise InputError(f"{word!r} occurs {len(found)} times. Mark the two words as <strong>word</strong>.")
        spans += found
    spans.sort()
    if spans[0][1] > spans[1][0]:
        raise InputError("the two words overlap. Mark them as <strong>word</strong>.")
    return Context(text, tuple(spans))


def every_word(text: str) -> Context:
    text = TAG.sub("", _checked(text))
    return Context(text, tuple(match.span() for match in WORD.finditer(text)))


def alone(word: str) -> Context:
    return Context(word, ((0, len(word)),))


def clean(marked: str, kind: str) -> str:
    """The text without its "stop words", "punctuation" or "digits", or in lower "case". The targets stay."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    parts = TAG.split(marked)
    if kind == "case":
        return marked.lower()
    patterns = {"stop words": r"\b\L<stop>\b", "punctuation": r"[\p{P}\p{S}]", "digits": r"\p{N}+"}
    require_choice("kind of cleaning", kind, CLEANINGS)
    unwanted = regex.compile(patterns[kind], regex.IGNORECASE, ignore_unused=True, stop=sorted(ENGLISH_STOP_WORDS))
    parts[::4] = [unwanted.sub(" ", outside) for outside in parts[::4]]
    return " ".join("".join(parts).split())
