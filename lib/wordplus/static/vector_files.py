"""A space from any file of word vectors."""

import re
import warnings
from collections.abc import Iterable
from itertools import islice

import numpy as np

from wordplus.errors import InputError, require_count
from wordplus.static import foreign_models, vector_formats
from wordplus.static.matrix_size import require_size
from wordplus.static.space import Matrix, Space
from wordplus.storage import files, inputs


def load_vectors(
    path: files.PathLike, *, limit: int | None = None, encoding: str = "utf-8", allow_pickle: bool = False
) -> Space:
    """Read the first `limit` words of a vector file, compressed or not. A repeated word keeps its first vector.

    What gensim's `save` wrote is a pickle, and needs `allow_pickle`.
    """
    if limit is not None:
        require_count("limit", limit)
    files.codec_of(encoding)  # refuses an unknown one
    file = vector_formats.vector_file(inputs.existing(path))
    if foreign_models.is_fasttext(file) or foreign_models.is_pickle(file):
        entries = foreign_models.entries(file, encoding, allow_pickle)
    else:
        entries = vector_formats.entries(file, limit, encoding)
    words, vectors = collect(file, islice(entries, limit))
    if all(re.fullmatch('".+"', word) for word in words):  # as R writes them
        words = [word[1:-1].replace('\\"', '"') for word in words]
    try:
        return Space(words, vectors)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def collect(file: files.File, entries: Iterable[vector_formats.Entry]) -> tuple[list[str], Matrix]:
    words: dict[str, None] = {}
    numbers = bytearray()
    repeats = 0
    for word, vector in entries:
        if word in words:
            repeats += 1
        else:
            words[word] = None
            require_size(len(words), len(vector), file)
            numbers += vector.astype(np.float32, copy=False).tobytes()
    if not words:
        raise InputError(f"{file}: holds no vectors.")
    if repeats:
        warnings.warn(f"{file}: {repeats:,} repeated words kept their first vector.", stacklevel=3)
    return list(words), np.frombuffer(numbers, np.float32).reshape(len(words), -1)
