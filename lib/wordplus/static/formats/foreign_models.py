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

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_PICKLE_MAGIC = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
# dim, ws, epoch, minCount, neg, wordNgrams, loss, model, bucket, minn, maxn, lrUpdateRate and t; then the dictionary's
# entries, words, labels and tokens. The newer format puts the magic number and a version before them.
_FASTTEXT_HEADER = struct.Struct("<12id3iq")
_AFTER_A_WORD = 10  # bytes: a NUL, the count and the type


def _first_bytes(file: files.File) -> bytes:
    with file.binary() as stream:
        return stream.read(4)


def is_fasttext(file: files.File) -> bool:
    """The older format has no magic number. It begins with its dimension in four bytes, and word2vec's with text."""
    first = _first_bytes(file)
    return first == _FASTTEXT_MAGIC or (file.suffix == ".bin" and first.endswith(b"\0\0"))


def is_pickle(file: files.File) -> bool:
    return _first_bytes(file).startswith(_PICKLE_MAGIC)


def _require_whole(path: Path) -> None:
    """Walk a fastText file to its last byte. gensim never returns from one that ends within its dictionary."""
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        is_new = content[:4] == _FASTTEXT_MAGIC
        dim, *_, buckets, _, _, _, _, size, _, labels, _ = _FASTTEXT_HEADER.unpack_from(content, 8 if is_new else 0)
        if labels:
            raise ValueError("it is a classifier, or no fastText model")
        position = _FASTTEXT_HEADER.size + (16 if is_new else 0)
        for _ in range(size):
            if (end := content.find(b"\0", position)) < 0:
                raise ValueError("it ends within its list of words")
            position = end + _AFTER_A_WORD
        shape = struct.Struct("<x2q" if is_new else "<2q")
        for _ in ("input", "output"):
            rows, columns = shape.unpack_from(content, position)
            position += shape.size + 4 * rows * columns
        if position != len(content):
            raise ValueError(f"it has {len(content):,} bytes, where its matrices need {position:,}")
    require_size(size + buckets, dim, path)


def read_fasttext(path: Path, encoding: str = "utf-8", vectors_only: bool = False) -> Any:
    from gensim.models import fasttext

    load = fasttext.load_facebook_vectors if vectors_only else fasttext.load_facebook_model
    plain = path.resolve()
    with tempfile.TemporaryDirectory() as folder:
        if path.suffix != ".bin":  # gensim reads the matrices from the raw file, past any decompression
            plain = Path(folder, "model.bin")
            with files.single_file(path).binary() as stream, plain.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        try:
            _require_whole(plain)
            return load(str(plain), encoding=encoding)
        except InputError:
            raise
        except (AssertionError, ValueError, OverflowError, struct.error, NotImplementedError, TypeError) as error:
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


def _trained(model: Any, name: object) -> Any:
    """Only these two classes, and no class derived from them, are known to train a row for each word."""
    from gensim.models import FastText, Word2Vec

    if type(model) not in (Word2Vec, FastText):
        raise InputError(
            f"{name}: a whole Word2Vec or FastText is needed, not a {type(model).__name__}. "
            "wp.load_vectors(path, allow_pickle=True) also reads KeyedVectors, and a Doc2Vec with dm=1 or dbow_words=1."
        )
    if not (model.train_count or hasattr(model, "num_original_vectors")):  # which marks one that fastText trained
        raise InputError(f"{name}: it was never trained, so its output matrix is missing or all zero.")
    return model


def entries(file: files.File, encoding: str, allow_pickle: bool) -> tuple[list[str], Any]:
    """The words, and their vectors."""
    if is_pickle(file):
        saved = _unpickled(file.path, allow_pickle)
    else:
        saved = read_fasttext(file.path, encoding, vectors_only=True)
    from gensim.models import Doc2Vec, KeyedVectors, fasttext

    keyed = saved
    if type(saved) is Doc2Vec and (saved.dm or saved.dbow_words):  # otherwise its words keep their random start
        keyed = saved.wv
    elif type(saved) not in (KeyedVectors, fasttext.FastTextKeyedVectors):
        keyed = _trained(saved, file).wv
    if keyed.vectors.dtype.kind != "f":
        raise InputError(f"{file}: its numbers are of the type {keyed.vectors.dtype}, so it is quantised or damaged.")
    return list(map(str, keyed.index_to_key)), keyed.vectors[: len(keyed)]


def read_model(path: Path, allow_pickle: bool) -> dict[str, Any]:
    """The arguments of a `Model`."""
    file = files.single_file(path)
    if is_fasttext(file):
        return both_matrices(read_fasttext(path), path.name)
    if not is_pickle(file):
        raise InputError(
            f"{path}: not a model with two matrices. For vectors, use wp.load_vectors; for GloVe's, format='glove'."
        )
    return both_matrices(_unpickled(path, allow_pickle), path.name)


def both_matrices(model: Any, name: str) -> dict[str, Any]:
    # gensim can train both losses at once. fastText trains one, and gensim loads its tree matrix into syn1neg.
    is_from_fasttext = hasattr(_trained(model, name), "num_original_vectors")
    if model.hs and (is_from_fasttext or not model.negative):
        raise InputError(
            f"{name}: trained with hierarchical softmax, whose output rows are tree nodes, not words. "
            "It has no context vectors to sum."
        )
    if not np.any(getattr(model, "syn1neg", None)):
        raise InputError(f"{name}: its output matrix is missing or all zero. For its vectors, use wp.load_vectors.")
    words = [str(word) for word in model.wv.index_to_key]
    counts = np.array([model.wv.get_vecattr(word, "count") for word in model.wv.index_to_key])
    order = np.argsort(-counts, kind="stable")
    return {
        "words": [words[row] for row in order],
        "target": model.wv.vectors[order],
        "context": model.syn1neg[order],
        "counts": counts[order],
        "recipe": {
            "corpus": name,
            "trainer": type(model).__name__,
            "window": model.window,
            "epochs": model.epochs,
        },
    }
