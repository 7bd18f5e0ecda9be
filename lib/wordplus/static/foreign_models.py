"""The vectors, or both matrices, of a model that gensim or fastText saved."""

import mmap
import shutil
import struct
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from wordplus.errors import InputError
from wordplus.static.matrix_size import require_size
from wordplus.storage import files
from wordplus.text.tokens import Tokenizer

FASTTEXT_MAGIC = struct.pack("<i", 793712314)
PICKLE_MAGIC = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))
# dim, ws, epoch, minCount, neg, wordNgrams, loss, model, bucket, minn, maxn, lrUpdateRate and t; then the dictionary's
# entries, words, labels and tokens. The newer format puts the magic number and a version before them.
_FASTTEXT_HEADER = struct.Struct("<12id3iq")
_AFTER_A_WORD = 10  # bytes: a NUL, the count and the type


def _is_fasttext(opening: bytes) -> bool:
    """The older format has no magic number, and is known by a header that makes sense."""
    if opening.startswith(FASTTEXT_MAGIC) or len(opening) < _FASTTEXT_HEADER.size:
        return opening.startswith(FASTTEXT_MAGIC)
    dim, *_, loss, model, _, _, _, _, _, size, words, labels, _ = _FASTTEXT_HEADER.unpack_from(opening)
    return bool(dim > 0 and 1 <= loss <= 4 and 1 <= model <= 3 and size == words + labels > 0)


def _opening(file: files.File) -> bytes:
    with file.binary() as stream:
        return stream.read(8 + _FASTTEXT_HEADER.size)


def _require_whole(path: Path) -> None:
    """Walk a fastText file to its last byte. gensim never returns from one that ends within its dictionary."""
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        is_new = content[:4] == FASTTEXT_MAGIC
        *_, size, _, labels, _ = _FASTTEXT_HEADER.unpack_from(content, 8 * is_new)
        if labels:
            raise ValueError("it is a classifier")
        position = 16 * is_new + _FASTTEXT_HEADER.size
        for _ in range(size):
            if (end := content.find(b"\0", position)) < 0:
                raise ValueError("it ends within its list of words")
            position = end + _AFTER_A_WORD
        for _ in ("input", "output"):
            rows, dim = struct.unpack_from("<2q", content, position + is_new)
            position += is_new + 16 + 4 * rows * dim
        if position != len(content):
            raise ValueError(f"it has {len(content):,} bytes, where its matrices need {position:,}")


def read_fasttext(path: Path, encoding: str = "utf-8", vectors_only: bool = False) -> Any:
    from gensim.models import fasttext

    def load(plain: Path) -> Any:
        _require_whole(plain)
        loader = fasttext.load_facebook_vectors if vectors_only else fasttext.load_facebook_model
        return loader(str(plain.resolve()), encoding=encoding)

    file = files.single_file(path)
    opening = _opening(file)
    try:
        header = _FASTTEXT_HEADER.unpack_from(opening, 8 * opening.startswith(FASTTEXT_MAGIC))
        require_size(header[13] + header[8], header[0], path)
        if path.suffix == file.suffix and not file.member:
            return load(path)
        # gensim reads the matrices from the raw file, past any decompression.
        with tempfile.TemporaryDirectory() as folder:
            with file.binary() as stream, Path(folder, "model.bin").open("wb") as plain:
                shutil.copyfileobj(stream, plain)
            return load(Path(plain.name))
    except InputError:
        raise
    except (AssertionError, ValueError, OverflowError, OSError, struct.error, NotImplementedError, TypeError) as error:
        raise InputError(f"{path}: the fastText file is cut short, or of an unsupported kind ({error}).") from error


def _unpickled(path: Path, allow_pickle: bool) -> Any:
    if not allow_pickle:
        raise InputError(
            f"{path}: gensim's own files are pickles, which can run code. If you trust it, pass allow_pickle=True."
        )
    from gensim.utils import SaveLoad

    try:
        return SaveLoad.load(str(path.resolve()))
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(f"{path}: gensim cannot open it ({error}).") from error


def read_vectors(file: files.File, encoding: str, allow_pickle: bool) -> Any:
    """gensim's KeyedVectors, or None if the file is neither fastText's nor gensim's."""
    opening = _opening(file)
    if _is_fasttext(opening):
        return read_fasttext(file.path, encoding, vectors_only=True)
    if not opening.startswith(PICKLE_MAGIC):
        return None
    saved = _unpickled(file.path, allow_pickle)
    keyed = getattr(saved, "wv", saved)
    if not hasattr(keyed, "index_to_key"):
        raise InputError(f"{file}: holds a {type(saved).__name__}, which has no word vectors.")
    return keyed


def read_model(path: Path, allow_pickle: bool) -> dict[str, Any]:
    """The arguments of a `Model`."""
    opening = _opening(files.single_file(path))
    if _is_fasttext(opening):
        return _both_matrices(read_fasttext(path), path, one_loss=True)
    if not opening.startswith(PICKLE_MAGIC):
        raise InputError(f"{path}: not a model with two matrices. For a file of word vectors, use wp.load_vectors.")
    model = _unpickled(path, allow_pickle)
    if not hasattr(model, "wv"):
        raise InputError(f"{path}: not a model with two matrices. Use wp.load_vectors(path, allow_pickle=True).")
    return _both_matrices(model, path, one_loss=False)


def _both_matrices(model: Any, path: Path, one_loss: bool) -> dict[str, Any]:
    # gensim can train both losses at once. fastText trains one, and gensim loads its tree matrix into syn1neg.
    if getattr(model, "hs", 0) and (one_loss or not model.negative):
        raise InputError(
            f"{path}: trained with hierarchical softmax, whose output rows are tree nodes, not words. "
            "It has no context vectors to sum."
        )
    if not np.any(getattr(model, "syn1neg", None)):
        raise InputError(
            f"{path}: its output matrix is missing or all zero, so the sum would equal the target vectors."
        )
    words = [str(word) for word in model.wv.index_to_key]
    counts = np.array([model.wv.get_vecattr(word, "count") for word in model.wv.index_to_key])
    order = np.argsort(-counts, kind="stable")
    return {
        "words": [words[row] for row in order],
        "target": model.wv.vectors[order],
        "context": model.syn1neg[order],
        "counts": counts[order],
        "tokenizer": Tokenizer(lowercase=all(word == word.lower() for word in words)),
        "recipe": {
            "corpus": path.name,
            "trainer": type(model).__name__,
            "window": model.window,
            "epochs": model.epochs,
        },
    }
