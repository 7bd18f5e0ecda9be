"""What to train on: named corpora, files, or texts in memory."""

from __future__ import annotations

import glob
import os
import pkgutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from wordplus.errors import InputError, require_choice, suggestion
from wordplus.static import documents, token_ids
from wordplus.static.tokens import Splitter, Tokenizer
from wordplus.storage import downloads, files, paths, provenance, source_code

NAMES = ("sample", "wikipedia", "gutenberg", "classic", "text8")
_SOURCE = source_code.of_module(__file__, "regex", "gensim")
_SAMPLE = ("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2", "lee_background.cor")
_CLASSIC_BYTES = 5_000_000  # a little under a million tokens


class _Part(NamedTuple):
    file: files.File
    encoding: str
    layout: str


class Corpus:
    """Text to train on, read as a stream. Iterating gives one list of tokens per passage.

    source      a name, file, folder or glob, or a list of them; a `Path` is never taken for a name
    max_tokens  stop after this many tokens
    shuffle     a seed that puts the documents in random order; with `max_tokens`, samples are nested
    tokenizer   "words", "whitespace", a function, or "module:function"
    column      the text column of CSV and JSON Lines files
    layout      of plain text: "lines" (a passage a line), "paragraphs" (hard-wrapped), or "auto"
    """

    def __init__(
        self,
        source: files.PathLike | Sequence[files.PathLike],
        *,
        max_tokens: int | None = None,
        shuffle: int | None = None,
        tokenizer: str | Splitter = "words",
        lowercase: bool = True,
        encoding: str = "utf-8",
        column: str = "text",
        layout: str = "auto",
    ) -> None:
        require_choice("layout", layout, documents.LAYOUTS)
        if max_tokens is not None and not (isinstance(max_tokens, int | float) and max_tokens >= 1):
            raise InputError(f"max_tokens must be a positive number, not {max_tokens!r}.")
        self.sources = [source] if isinstance(source, str | os.PathLike) else list(source)
        if not all(isinstance(one, str | os.PathLike) for one in self.sources):
            raise InputError("A corpus is given by names or paths. For texts in memory, use wp.Corpus.from_texts.")
        self.max_tokens = None if max_tokens is None else int(max_tokens)
        self.shuffle = shuffle
        self.tokenizer = Tokenizer(_imported(tokenizer), lowercase)
        self.encoding, self.column, self.layout = encoding, column, layout
        self._texts: list[str | list[str]] | None = None

    @classmethod
    def from_texts(cls, texts: Iterable[str | Sequence[str]], **options: Any) -> Corpus:
        """Documents in memory, each a string or a list of tokens. Takes the options of `Corpus`."""
        corpus = cls([], **options)
        corpus._texts = []
        for number, text in enumerate([texts] if isinstance(texts, str) else texts, 1):
            document = list(text) if isinstance(text, Iterable) and not isinstance(text, str) else text
            if not (
                isinstance(document, str)
                or (isinstance(document, list) and all(isinstance(token, str) for token in document))
            ):
                raise InputError(f"Text {number} is {text!r:.40}, not a string or a list of strings.")
            corpus._texts.append(document)
        return corpus

    @property
    def name(self) -> str:
        return "+".join(Path(source).name for source in self.sources) or "texts"

    def __repr__(self) -> str:
        return f"Corpus({self.name!r})"

    def __iter__(self) -> Iterator[list[str]]:
        return token_ids.encode(self).passages()

    def _parts(self) -> list[_Part]:
        parts = []
        for source in self.sources:
            if isinstance(source, str) and source in NAMES:
                layout = "paragraphs" if source in {"gutenberg", "classic"} else "lines"
                parts += [_Part(files.File(path), "utf-8", layout) for path in _named_files(source)]
            else:
                found = [file for path in find_files(source) for file in files.members(path)]
                parts += [_Part(file, self.encoding, self.layout) for file in found]
        return parts

    def streams(self) -> Iterator[tuple[str, Iterable[documents.Piece]]]:
        """Each file's name, for error messages, with its pieces."""
        for part in self._parts():
            yield str(part.file), documents.read(part.file, part.encoding, self.column, part.layout)
        for number, text in enumerate(self._texts or [], 1):
            ready: list[documents.Piece] = [(number, text), (number, documents.Boundary.DOCUMENT)]
            yield "texts", documents.passages(number, text) if isinstance(text, str) else ready

    def fingerprint(self) -> str:
        """A hash of the content and of how it is read, and by what code."""
        read = [(files.sha256(file.path), file.member, file.suffix, *how) for file, *how in self._parts()]
        content = files.digest([read, self.column, self._texts])
        provenance.note("data", self.name, content)
        return files.digest([content, _SOURCE])


def _imported(tokenizer: str | Splitter) -> str | Splitter:
    if not (isinstance(tokenizer, str) and ":" in tokenizer):
        return tokenizer
    try:
        function: Splitter = pkgutil.resolve_name(tokenizer)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot import the tokeniser {tokenizer!r} ({error}).") from None
    return function


def _named_files(name: str) -> list[Path]:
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


def find_files(source: files.PathLike) -> list[Path]:
    """The files that a path, folder or glob stands for, in a fixed order."""
    path = Path(source).expanduser()
    matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))
    found: dict[Path, None] = {}
    for match in matches:
        inside = [file for file in match.rglob("*") if file.is_file() and not files.is_hidden(file.relative_to(match))]
        found |= dict.fromkeys(sorted(inside) if match.is_dir() else [match])
    if not found:
        raise InputError(f"{str(source)[:200]}: no such corpus, and no files there.{suggestion(str(source), NAMES)}")
    return list(found)
