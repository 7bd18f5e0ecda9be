"""Writing vectors for other programs: word2vec text and binary, and the Embedding Projector's pair of files."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordplus.errors import InputError
from wordplus.storage import files


def keyed_vectors(words: list[str], vectors: NDArray[np.float32]) -> Any:
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(vectors.shape[1])
    keyed.add_vectors(words, vectors.copy())
    return keyed


def save(words: list[str], vectors: NDArray[np.float32], path: files.PathLike) -> None:
    words = [re.sub(r"\s", "_", word) for word in words]  # the formats have no way to quote a space
    if len(set(words)) < len(words):
        raise InputError(f"{path}: two words become the same when their spaces are written as _.")
    destination = Path(path).expanduser()
    suffix = files.File(destination).suffix
    with files.atomic(destination) as scratch:
        if suffix == ".tsv":
            np.savetxt(scratch, vectors, fmt="%.9g", delimiter="\t")
            with files.atomic(destination.with_name(f"{destination.stem}.metadata.tsv")) as labels:
                labels.write_text("".join(f"{word}\n" for word in words), encoding="utf-8", newline="\n")
        else:
            keyed_vectors(words, vectors).save_word2vec_format(str(scratch), binary=suffix == ".bin")
