"""A space from any file of word vectors."""

import codecs
import warnings
from collections.abc import Iterable
from itertools import islice
from numbers import Integral

import numpy as np

from wordplus.errors import InputError
from wordplus.static import foreign_models, vector_formats
from wordplus.static.space import Space
from wordplus.storage import files
from wordplus.text.tokens import Tokenizer


def load_vectors(
    path: files.PathLike, *, limit: int | None = None, encoding: str = "utf-8", allow_pickle: bool = False
) -> Space:
    """Read the first `limit` words of a vector file, compressed or not. A repeated word keeps its first vector.

    What gensim's `save` wrote is a pickle, and needs `allow_pickle`.
    """
    if limit is not None and not (isinstance(limit, Integral) and limit > 0):
        raise InputError(f"limit must be a positive whole number, not {limit!r}.")
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}.") from None
    file = vector_formats.vector_file(path)
    if (keyed := foreign_models.read_vectors(file, encoding, allow_pickle)) is not None:
        return _collect(file, islice(zip(map(str, keyed.index_to_key), keyed.vectors, strict=True), limit))
    return _collect(file, islice(vector_formats.entries(file, limit, encoding), limit))


def _collect(file: files.File, entries: Iterable[vector_formats.Entry]) -> Space:
    words: dict[str, None] = {}
    numbers, repeats, blanks = bytearray(), 0, 0
    for word, vector in entries:
        if word is None:
            blanks += 1
        elif word in words:
            repeats += 1
        else:
            words[word] = None
            numbers += vector.astype(np.float32, copy=False).tobytes()
    if not words:
        raise InputError(f"{file}: holds no vectors.")
    if repeats:
        warnings.warn(f"{file}: {repeats:,} repeated words kept their first vector.", stacklevel=3)
    if blanks:
        warnings.warn(f"{file}: {blanks:,} vectors were left out, because their word is blank.", stacklevel=3)
    # A cased vocabulary keeps the case of sentences; look-ups still fall back on other spellings.
    tokenizer = Tokenizer(lowercase=all(word == word.lower() for word in words))
    try:
        return Space(words, np.frombuffer(numbers, np.float32).reshape(len(words), -1), tokenizer)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
