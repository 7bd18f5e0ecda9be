"""Both matrices of a model that gensim or fastText saved."""

import shutil
import struct
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from wordplus.errors import InputError
from wordplus.static.space import require_size
from wordplus.static.tokens import Tokenizer
from wordplus.storage import files

FASTTEXT_MAGIC = struct.pack("<i", 793712314)
PICKLE_MAGIC = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))
# After the magic number: version, dim, ws, epoch, minCount, neg, wordNgrams, loss, model, bucket,
# minn, maxn, lrUpdateRate, t, and the size of the dictionary.
_FASTTEXT_HEADER = struct.Struct("<4x13idi")


def read_fasttext(path: Path, encoding: str = "utf-8", vectors_only: bool = False) -> Any:
    from gensim.models import fasttext

    file, load = (
        files.single_file(path),
        fasttext.load_facebook_vectors if vectors_only else fasttext.load_facebook_model,
    )
    try:
        with file.binary() as stream:
            header = _FASTTEXT_HEADER.unpack(stream.read(_FASTTEXT_HEADER.size))
        require_size(header[-1] + header[9], header[1], path)
        if path.suffix == file.suffix and not file.member:
            return load(str(path.resolve()), encoding=encoding)
        # gensim reads the matrices from the raw file, past any decompression.
        with tempfile.TemporaryDirectory() as folder:
            with file.binary() as stream, Path(folder, "model.bin").open("wb") as plain:
                shutil.copyfileobj(stream, plain)
            return load(plain.name, encoding=encoding)
    except (AssertionError, ValueError, EOFError, OSError, struct.error, NotImplementedError, TypeError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{path}: the fastText file is cut short, or of an unsupported kind ({error}).") from error


def read_model(path: Path, allow_pickle: bool) -> dict[str, Any]:
    """The arguments of a `Model`."""
    with files.single_file(path).binary() as stream:
        opening = stream.read(4)
    if opening == FASTTEXT_MAGIC:
        return _both_matrices(read_fasttext(path), path, one_loss=True)
    if not opening.startswith(PICKLE_MAGIC):
        raise InputError(f"{path}: not a model with two matrices. For a file of word vectors, use wp.load_vectors.")
    if not allow_pickle:
        raise InputError(
            f"{path}: a gensim model is a pickle, which can run code. If you trust it, pass allow_pickle=True."
        )
    from gensim.utils import SaveLoad

    try:
        model = SaveLoad.load(str(path.resolve()))
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(f"{path}: gensim cannot open it ({error}).") from error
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
