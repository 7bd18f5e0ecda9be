"""Writing vectors for other programs: word2vec text and binary, and the Embedding Projector's pair of files."""

import bz2
import gzip
import lzma
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from wordplus.errors import InputError
from wordplus.static import vector_formats
from wordplus.storage import files

_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_FORMATS = {".bin": "binary", ".tsv": "projector"}


def keyed_vectors(words: list[str], vectors: NDArray[np.float32]) -> Any:
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(vectors.shape[1])
    keyed.add_vectors(words, vectors.copy())
    return keyed


def save(words: list[str], vectors: NDArray[np.float32], path: files.PathLike) -> None:
    destination = Path(path).expanduser()
    if destination.suffix.lower() in (".zst", ".lz4"):
        raise InputError(f"{destination}: could not be read back. Compress as .gz, .bz2, .xz or .zip.")
    inner = files.File(destination, destination.stem if destination.suffix.lower() == ".zip" else None)
    kind, spellings = _FORMATS.get(inner.suffix, "text"), _spellings(words, destination)
    _require_replaceable(destination, kind)
    with files.atomic(destination) as scratch:
        with _opened(scratch, destination) as stream:
            if kind == "projector":
                np.savetxt(stream, vectors, fmt="%.9g", delimiter="\t")
            else:
                _write_word2vec(stream, spellings, vectors, kind)
        if kind == "projector":
            mark = "\ufeff".encode()  # a reader drops one from the start of a file
            with files.atomic(vector_formats.labels_of(destination)) as labels:
                labels.write_bytes(mark * spellings[0].startswith(mark) + b"\n".join(spellings) + b"\n")


def _spellings(words: list[str], destination: Path) -> list[bytes]:
    """The formats have no way to quote the blanks that they split on."""
    written: dict[bytes, str] = {}
    for word in words:
        try:
            spelling = re.sub(rb"\s", b"_", str(word).encode()) or b"_"
        except UnicodeError:
            raise InputError(f"{destination}: the word {word!r:.40} cannot be written as UTF-8.") from None
        if len(spelling) > vector_formats.LONGEST_WORD:
            raise InputError(f"{destination}: the word {word!r:.40}… is over {vector_formats.LONGEST_WORD:,} bytes.")
        if spelling in written:
            raise InputError(
                f"{destination}: {written[spelling]!r} and {word!r} become the same when spaces are written as _."
            )
        written[spelling] = word
    return list(written)


@contextmanager
def _opened(scratch: Path, destination: Path) -> Iterator[IO[bytes]]:
    if destination.suffix.lower() == ".zip":
        with (
            zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open(destination.stem.lstrip("."), "w", force_zip64=True) as member,
        ):
            yield member
    else:
        with _COMPRESSORS.get(destination.suffix.lower(), open)(scratch, "wb") as stream:
            yield stream


def _write_word2vec(stream: IO[bytes], spellings: list[bytes], vectors: NDArray[np.float32], kind: str) -> None:
    stream.write(b"%d %d\n" % vectors.shape)
    for spelling, vector in zip(spellings, vectors, strict=True):
        numbers = vector.astype("<f4").tobytes() if kind == "binary" else " ".join(map(str, vector)).encode()
        stream.write(b"%s %s\n" % (spelling, numbers))


def _require_replaceable(destination: Path, kind: str) -> None:
    places = [destination, *[vector_formats.labels_of(destination)] * (kind == "projector")]
    taken = [place for place in places if place.exists() and not (place.is_file() and place.stat().st_size == 0)]
    if taken and not (taken == places and _is_export(destination, kind)):
        raise InputError(
            f"{taken[0]}: holds something other than an export of this format, which saving would replace. "
            "Choose another name, or delete it first."
        )


def _is_export(path: Path, kind: str) -> bool:
    """Whether the whole file reads as one that `save` could have written there."""
    try:
        file = vector_formats.vector_file(path)
        if file.member and zipfile.ZipFile(path).namelist() != [path.stem.lstrip(".")]:
            return False
        with warnings.catch_warnings(action="ignore"):
            found = vector_formats.format_of(file)
            is_plain_under_zip = found == "text" and path.suffix.lower() == ".zip" and not file.member
            is_right_format = found == kind or is_plain_under_zip
            return is_right_format and all(
                word is not None and " " not in word for word, _ in vector_formats.entries(file)
            )
    except InputError:
        return False
