"""What to train on: named corpora, files, or texts in memory."""

from __future__ import annotations

import hashlib
import json
import math
import os
import pkgutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordplus.errors import InputError, require_choice, suggestion
from wordplus.storage import files, machine, provenance, source_code, table_columns
from wordplus.text import corpus_files, documents, fragments, named_corpora, token_ids
from wordplus.text.tokens import Splitter, Tokenizer

NAMES = tuple(named_corpora.CORPORA)
_SOURCE = [source_code.of_module(__file__, "regex", "gensim"), source_code.of_module(table_columns.__file__)]
_BYTES_PER_TOKEN = 6
_COMPRESSION = 3


class _Part(NamedTuple):
    name: str | None  # None for a user's own files
    files: list[files.File]


class Corpus:
    """Text to train on, read as a stream. Iterating gives one list of tokens per passage.

    source      a name, file, folder or glob, or a list of them; a `Path` is never taken for a name
    max_tokens  stop after this many tokens
    shuffle     a seed that puts the documents in random order; with `max_tokens`, samples are nested
    tokenizer   "words", "whitespace", a function, or "module:function"
    column      the text column of tables, or the key in JSON
    separator   between a table's cells, where it is not a tab, comma or semicolon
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
        column: str = documents.DEFAULT_COLUMN,
        separator: str | None = None,
        layout: str = "auto",
    ) -> None:
        require_choice("layout", layout, documents.LAYOUTS)
        if max_tokens is not None and not (
            isinstance(max_tokens, int | float | np.number) and 1 <= max_tokens < math.inf
        ):
            raise InputError(f"max_tokens must be a positive number, not {max_tokens!r}.")
        if shuffle is not None and not (isinstance(shuffle, int | np.integer) and 0 <= shuffle < 2**32):
            raise InputError(f"shuffle must be a seed, a whole number from 0 to 2**32 - 1, not {shuffle!r}.")
        for option, value in {"encoding": encoding, "column": column, "separator": separator or ""}.items():
            if not isinstance(value, str):
                raise InputError(f"{option} must be a string, not {value!r}.")
        given: Any = source
        self.sources: list[files.PathLike] = list(given) if _is_collection(given) else [given]
        for one in self.sources:
            _require_source(one)
        self.max_tokens: int | None = None if max_tokens is None else int(max_tokens)
        self.shuffle: int | None = None if shuffle is None or shuffle is False else int(shuffle)
        self.tokenizer = Tokenizer(_imported(tokenizer), lowercase)
        self.encoding, self.column, self.separator, self.layout = encoding, column, separator, layout
        self._texts: list[str | list[str]] = []
        self._parts: list[_Part] | None = None
        self._said: set[str] = set()

    @classmethod
    def from_texts(cls, texts: Iterable[str | Sequence[str]], **options: Any) -> Corpus:
        """Documents in memory, each a string or a list of tokens. Takes the options of `Corpus`."""
        if not (isinstance(texts, str) or _is_collection(texts)):
            raise InputError(
                f"from_texts takes strings or lists of tokens, not a {type(texts).__name__}. "
                "Of a table, give one column, as in table['text']. For a file, use wp.Corpus(path)."
            )
        corpus = cls([], **options)
        for number, text in enumerate([texts] if isinstance(texts, str) else texts, 1):
            document = list(text) if _is_collection(text) else text
            if not (
                isinstance(document, str)
                or (isinstance(document, list) and all(isinstance(token, str) for token in document))
            ):
                raise InputError(f"Text {number} is {text!r:.40}, not a string or a list of strings.")
            corpus._texts.append(document)
        return corpus

    @property
    def name(self) -> str:
        return "+".join(Path(source).name or Path(source).resolve().name for source in self.sources) or "texts"

    def __repr__(self) -> str:
        return f"Corpus({self.name!r})"

    def __iter__(self) -> Iterator[list[str]]:
        return token_ids.encode(self).passages()

    def _find(self, source: files.PathLike) -> _Part:
        if isinstance(source, str) and source in NAMES:
            return _Part(source, [files.File(path) for path in named_corpora.paths_of(source)])
        search = _search(source)
        part = _Part(None, list(search.members()))
        if search.left_out and (note := f"{source}: {search.describe_left_out()}") not in self._said:
            self._said.add(note)
            print(note)
        return part

    def _found(self) -> list[_Part]:
        """The files as the latest fingerprint saw them."""
        if self._parts is None:
            self._parts = [self._find(source) for source in self.sources]
        return self._parts

    def _reading(self) -> documents.Reading:
        endings = {file.suffix for part in self._found() if part.name is None for file in part.files}
        has_tables = bool(endings & (documents.TABLES | documents.JSON))
        return documents.Reading(self.encoding, self.column, self.layout, self.separator, has_tables)

    def streams(self) -> named_corpora.Streams:
        """Each file's name, for error messages, with its pieces."""
        how = self._reading()
        for part in self._found():
            if part.name is None:
                yield from ((str(file), documents.read(file, how)) for file in files.in_turn(part.files))
            else:
                yield from named_corpora.CORPORA[part.name].read(part.files)
        for number, text in enumerate(self._texts, 1):
            ready: list[fragments.Fragment] = [(number, text), (number, fragments.Boundary.DOCUMENT)]
            yield "texts", fragments.passages(number, text) if isinstance(text, str) else ready

    def fingerprint(self) -> str:
        """A hash of the content and of how it is read, and by what code."""
        self._parts = None
        hashes = files.sha256_of_each(self._paths(), machine.threads())
        read = [
            (part.name, [(hashes[file.path], file.member, file.suffix) for file in part.files])
            for part in self._found()
        ]
        in_memory = hashlib.sha256()
        for text in self._texts:
            in_memory.update(json.dumps(text).encode())
        content = files.digest([read, self._reading(), in_memory.hexdigest()])
        provenance.note("data", self.name, content)
        return files.digest([content, _SOURCE])

    def bytes_to_split(self) -> int:
        """Roughly; and none if some texts came as tokens."""
        if not all(isinstance(text, str) for text in self._texts):
            return 0
        return sum(map(len, self._texts)) + sum(map(_rough_bytes, self._paths()))

    def _paths(self) -> list[Path]:
        return list(dict.fromkeys(file.path for part in self._found() for file in part.files))


def _is_collection(value: object) -> bool:
    """Iterating over a string gives its letters, and over a table or a dictionary only its keys."""
    return isinstance(value, Iterable) and not (isinstance(value, str | bytes | Mapping) or hasattr(value, "columns"))


def _require_source(source: object) -> None:
    if not isinstance(source, str | os.PathLike) or (isinstance(source, str) and "\n" in source):
        raise InputError("A corpus is given by names or paths. For texts in memory, use wp.Corpus.from_texts.")
    if not str(source).strip():
        raise InputError("The corpus's name is empty. For the current folder, write '.'.")


def _imported(tokenizer: str | Splitter) -> str | Splitter:
    if tokenizer is None:
        raise InputError("tokenizer must be 'words', 'whitespace', a function or 'module:function', not None.")
    if not (isinstance(tokenizer, str) and ":" in tokenizer):
        return tokenizer
    try:
        function: Splitter = pkgutil.resolve_name(tokenizer)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot import the tokeniser {tokenizer!r} ({error}).") from None
    return function


def _search(source: files.PathLike) -> corpus_files.Search:
    _require_source(source)
    search, shown = corpus_files.Search(source), str(source)[:200]
    if search.left_out and not search.found:
        raise InputError(f"{shown}: holds no text files; {search.describe_left_out()}")
    if not search.found:
        hint = " For texts in memory, use wp.Corpus.from_texts." if shown.count(" ") > 2 else suggestion(shown, NAMES)
        raise InputError(f"{shown}: no such corpus, and no files there.{hint}")
    return search


def find_files(source: files.PathLike) -> list[Path]:
    """The files that a path, folder or glob stands for, in a fixed order."""
    return _search(source).found


def rough_tokens(source: files.PathLike) -> float:
    """A corpus's size within a factor of two or three, without downloading or reading it."""
    if isinstance(source, str) and source in NAMES:
        return named_corpora.CORPORA[source].rough_tokens
    return sum(map(_rough_bytes, find_files(source))) / _BYTES_PER_TOKEN


def _rough_bytes(path: Path) -> int:
    return path.stat().st_size * (_COMPRESSION if files.is_compressed(path) else 1)
