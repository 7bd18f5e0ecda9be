"""A corpus tokenised once, into a file of word ids that every later pass maps from disk."""

import hashlib
import uuid
import weakref
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from wordplus.errors import InputError
from wordplus.static.pieces import Boundary, Piece
from wordplus.static.tokens import Tokenizer
from wordplus.storage import cache, files, progress

Ids = NDArray[np.int32]

MAX_TOKEN_CHARACTERS = 10_000
_BLOCK = 1 << 20
_MAX_REMEMBERED = 1_500_000


class Text(Protocol):
    """What tokenising needs of a corpus."""

    tokenizer: Tokenizer
    max_tokens: int | None
    shuffle: int | None

    def streams(self) -> Iterator[tuple[str, Iterable[Piece]]]: ...

    def fingerprint(self) -> str: ...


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
    key = [corpus.fingerprint(), corpus.tokenizer.describe(), None if reusable else uuid.uuid4().hex]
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
                raise InputError(
                    f"{name}, line {line}: a token is over the limit of {MAX_TOKEN_CHARACTERS:,} characters. "
                    "Text without spaces needs a tokeniser of your own."
                ) from None
            if len(pending) >= _BLOCK:
                yield np.frombuffer(pending, np.int32)
                pending = bytearray()
                if len(by_string) > _MAX_REMEMBERED:
                    by_string.clear()
    yield np.frombuffer(pending, np.int32)


def _shuffled(whole: TokenIds, seed: int) -> Iterator[Ids]:
    ends = [np.flatnonzero(block == Boundary.DOCUMENT) + i * _BLOCK + 1 for i, block in enumerate(whole.blocks())]
    edges = np.concatenate([[0], *ends]).tolist()
    pending: list[Ids] = []
    size = 0
    # RandomState's stream is frozen, so a sample stays the same under any NumPy.
    for document in np.random.RandomState(seed).permutation(len(edges) - 1):
        for block in whole.blocks(edges[document], edges[document + 1]):
            pending.append(block.copy())
            size += len(block)
            if size >= _BLOCK:
                yield np.concatenate(pending)
                pending, size = [], 0
    yield np.concatenate([*pending, np.empty(0, np.int32)])


def _write(folder: Path, blocks: Iterable[Ids], words: list[str], budget: int | None) -> None:
    counts: NDArray[Any] = np.zeros(0, np.int64)
    tokens, content = 0, hashlib.sha256()
    with (folder / "ids").open("wb") as stream, progress.bar("tokenising", budget, " tokens") as bar:
        for block in blocks:
            positions = np.flatnonzero(block >= 0)[: None if budget is None else budget - tokens]
            tokens += len(positions)
            kept = block[: positions[-1] + 1] if tokens == budget else block
            stream.write(kept.data)
            content.update(kept.data)
            seen = np.bincount(block[positions], minlength=len(counts))
            seen[: len(counts)] += counts
            counts = seen
            bar.update(len(positions))
            if tokens == budget:
                break
    words = words[: len(counts)]
    np.save(folder / "counts.npy", counts)
    files.write_json(folder / "words.json", words)
    files.write_json(folder / "summary.json", {"tokens": tokens, "digest": files.digest([content.hexdigest(), words])})
