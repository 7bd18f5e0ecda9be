"""A corpus tokenised once, into a file of word ids that every later pass maps from disk."""

import hashlib
import json
import uuid
import weakref
from array import array
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from wordplus.errors import InputError
from wordplus.storage import cache, files, machine, progress, source_code
from wordplus.text.fragments import Boundary, Fragment
from wordplus.text.tokens import Tokenizer

Ids = NDArray[np.int32]
Item = TypeVar("Item")

MAX_TOKEN_CHARACTERS = 10_000
COMPILED_FROM_BYTES = 1 << 20  # less text is done before compiled code has loaded
_SCANNER_SOURCE = source_code.of_module(str(Path(__file__).with_name("scanning.py")))
_BLOCK = 1 << 20
_MAX_REMEMBERED = 1_500_000


class Text(Protocol):
    """What tokenising needs of a corpus."""

    tokenizer: Tokenizer
    max_tokens: int | None
    shuffle: int | None

    def streams(self) -> Iterator[tuple[str, Iterable[Fragment]]]: ...

    def fingerprint(self) -> str: ...

    def bytes_to_split(self) -> int: ...


class TokenIds:
    """`ids` holds int32 word numbers, with negative `Boundary` values between passages."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        summary = files.read_json(folder / "summary.json")
        self.tokens: int = summary["tokens"]
        self.digest: str = summary["digest"]
        self.length = (folder / "ids").stat().st_size // 4

    @cached_property
    def words(self) -> list[str]:
        return list(files.read_json(self.folder / "words.json"))

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        return np.asarray(np.load(self.folder / "counts.npy"))

    def window(self, start: int, stop: int) -> Ids:
        """Mapping one stretch at a time keeps resident memory apart from the length of the corpus."""
        shape = min(stop, self.length) - start
        return np.asarray(np.memmap(self.folder / "ids", np.int32, "r", offset=4 * start, shape=shape))

    def blocks(self, start: int = 0, stop: int | None = None) -> Iterator[Ids]:
        stop = self.length if stop is None else stop
        return (self.window(at, min(at + _BLOCK, stop)) for at in range(start, stop, _BLOCK))

    def passages(self) -> Iterator[list[str]]:
        words, passage = self.words, list[str]()
        for block in self.blocks():
            for word in block.tolist():
                if word >= 0:
                    passage.append(words[word])
                elif passage:
                    yield passage
                    passage = []
        if passage:
            yield passage


def encode(corpus: Text) -> TokenIds:
    """The corpus as ids, from the cache when the same content was read the same way before."""
    reusable = corpus.tokenizer.is_built_in  # nothing tells when a user's function has changed
    key = [corpus.fingerprint(), _SCANNER_SOURCE, corpus.tokenizer.describe(), None if reusable else uuid.uuid4().hex]
    budget = corpus.max_tokens if corpus.shuffle is None else None
    words: list[str] = []
    folder = cache.folder("tokens", [key, budget], lambda out: _write(out, _tokenised(corpus, words), words, budget))
    made = [folder]
    if corpus.shuffle is not None:
        whole, seed = TokenIds(folder), corpus.shuffle
        sample_key = [key, corpus.max_tokens, seed]
        made.append(
            cache.folder(
                "tokens", sample_key, lambda out: _write(out, _shuffled(whole, seed), whole.words, corpus.max_tokens)
            )
        )
    encoded = TokenIds(made[-1])
    if not reusable:
        for entry in made:
            weakref.finalize(encoded, files.remove, entry)
    return encoded


class _Memo(dict[str, bytes]):
    """Packed ids by string. A hit costs one dictionary look-up and no Python call."""

    def __init__(self, compute: Callable[[str], bytes]) -> None:
        self.compute = compute

    def __missing__(self, key: str) -> bytes:
        value = self[key] = self.compute(key)
        return value

    def pack(self, keys: Iterable[str]) -> bytes:
        return b"".join(map(self.__getitem__, keys))


def _tokenised(corpus: Text, words: list[str]) -> Iterator[Ids]:
    """Blocks of ids. New words are appended to `words` as they are met."""
    if not corpus.tokenizer.is_built_in or corpus.bytes_to_split() < COMPILED_FROM_BYTES:
        return _in_python(corpus, words)
    from wordplus.text import scanning

    texts = _encoded(corpus, scanning.BOUNDARY_BYTES)
    scan, threads = scanning.Scanner(corpus.tokenizer, words), machine.threads()
    # Reading, scanning and writing each take the blocks in order, so the ids do not depend on the threads.
    blocks = map(scan, _ahead(texts) if threads > 1 else texts)
    return _ahead(blocks) if threads > 2 else blocks


def _ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The items, each made in another thread while the one before it is in use."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item


def _too_long(name: str, line: int) -> InputError:
    return InputError(
        f"{name}{f', line {line}' if line else ''}: a token is over the limit of {MAX_TOKEN_CHARACTERS:,} characters. "
        "Text without spaces needs a tokeniser of your own: give one as tokenizer=."
    )


def _has_long_token(text: str, tokenizer: Tokenizer) -> bool:
    half = MAX_TOKEN_CHARACTERS // 2  # a token over the limit covers a whole stretch of this length
    has_spaces = all(" " in text[at : at + half] for at in range(0, len(text) - half, half))
    return not has_spaces and any(len(token) > MAX_TOKEN_CHARACTERS for token in tokenizer(text))


def _encoded(corpus: Text, boundaries: dict[Boundary, bytes]) -> Iterator[bytes]:
    pending = bytearray()
    for name, pieces in corpus.streams():
        for line, piece in pieces:
            if isinstance(piece, str):
                if len(piece) > MAX_TOKEN_CHARACTERS and _has_long_token(piece, corpus.tokenizer):
                    raise _too_long(name, line)
                pending += piece.encode("utf-8", "surrogatepass")
                pending += b" "
            else:
                assert isinstance(piece, Boundary)
                pending += boundaries[piece]
            if len(pending) >= _BLOCK:
                yield bytes(pending)
                pending.clear()
    yield bytes(pending)


def _in_python(corpus: Text, words: list[str]) -> Iterator[Ids]:
    def enrol(word: str) -> bytes:
        if len(word) > MAX_TOKEN_CHARACTERS:
            raise OverflowError
        words.append(word)
        return array("i", [len(words) - 1]).tobytes()

    tokenizer = corpus.tokenizer
    vocabulary = _Memo(enrol)
    # Built-in tokens never span a space, so each distinct space-free string needs tokenising only once.
    by_string = _Memo(lambda string: vocabulary.pack(tokenizer(string)))
    boundaries = {boundary: array("i", [boundary]).tobytes() for boundary in Boundary}
    pending, is_built_in = bytearray(), tokenizer.is_built_in
    for name, pieces in corpus.streams():
        for line, piece in pieces:
            try:
                if isinstance(piece, str):
                    pending += by_string.pack(piece.split()) if is_built_in else vocabulary.pack(tokenizer(piece))
                elif isinstance(piece, Boundary):
                    pending += boundaries[piece]
                else:
                    pending += vocabulary.pack(tokenizer.normalise_all(piece))
            except OverflowError:
                raise _too_long(name, line) from None
            if len(pending) >= _BLOCK:
                yield np.frombuffer(pending, np.int32)
                pending = bytearray()
                if len(by_string) > _MAX_REMEMBERED:
                    by_string.clear()
    yield np.frombuffer(pending, np.int32)


def _shuffled(whole: TokenIds, seed: int) -> Iterator[Ids]:
    ends = [np.flatnonzero(block == Boundary.DOCUMENT) + i * _BLOCK + 1 for i, block in enumerate(whole.blocks())]
    edges, pending = 4 * np.concatenate([[0], *ends]), bytearray()
    with (whole.folder / "ids").open("rb") as stream:
        # RandomState's stream is frozen, so a sample stays the same under any NumPy.
        for document in np.random.RandomState(seed).permutation(len(edges) - 1):
            start, stop = edges[document : document + 2].tolist()
            stream.seek(start)
            for at in range(start, stop, _BLOCK):
                pending += stream.read(min(_BLOCK, stop - at))
                if len(pending) >= _BLOCK:
                    yield np.frombuffer(pending, np.int32)
                    pending = bytearray()
    yield np.frombuffer(pending, np.int32)


def _write(folder: Path, blocks: Iterable[Ids], words: list[str], budget: int | None) -> None:
    counts: NDArray[Any] = np.zeros(0, np.int64)  # the boundaries come first
    tokens, content = 0, hashlib.sha256()
    with (folder / "ids").open("wb") as stream, progress.bar("tokenising", budget, " tokens") as bar:
        for block in blocks:
            added = int(np.count_nonzero(block >= 0))
            if budget is not None and added >= budget - tokens:
                added = budget - tokens
                block = block[: np.flatnonzero(block >= 0)[added - 1] + 1]
            stream.write(block.data)
            content.update(block.data)
            shifted = np.add(block, len(Boundary), dtype=np.intp)
            if (missing := int(shifted.max(initial=0)) + 1 - len(counts)) > 0:
                counts = np.pad(counts, (0, missing + len(counts)))  # room to spare, so as to copy seldom
            np.add.at(counts, shifted, 1)
            tokens += added
            bar.update(added)
            if tokens == budget:
                break
    counts = np.trim_zeros(counts[len(Boundary) :], "b")
    words = words[: len(counts)]
    np.save(folder / "counts.npy", counts)
    (folder / "words.json").write_text(json.dumps(words), "ascii")  # indenting it would take far longer
    files.write_json(folder / "summary.json", {"tokens": tokens, "digest": files.digest([content.hexdigest(), words])})
