"""Both matrices, as Stanford's GloVe trainer writes them. The biases are dropped."""

from pathlib import Path
from typing import Any

import numpy as np

from wordplus.errors import InputError
from wordplus.static.formats import vector_formats
from wordplus.static.formats.vector_files import collect
from wordplus.storage import files, inputs


def read_model(path: Path, dim: int | None) -> dict[str, Any]:
    """The arguments of a `Model`."""
    file = vector_formats.vector_file(path)
    return _from_binary(file) if file.suffix == ".bin" else _from_text(file, dim)


def _from_text(file: files.File, dim: int | None) -> dict[str, Any]:
    """A row's width cannot show whether it holds one vector or two. A header, if there is one, gives that of one."""
    header = vector_formats.header_of(file)
    dim = int(header[2]) if header else dim
    if dim is None:
        raise InputError(
            f"{file}: has no header to show that it holds two matrices. If GloVe wrote it with -model 0 or 3, give "
            "its -vector-size as dim=. Its default text and its published vectors are one matrix, for wp.load_vectors."
        )
    words, rows = collect(file, vector_formats.text_entries(file, None, "utf-8", heed_width=False))
    width = rows.shape[1]
    if width not in (2 * dim, 2 * dim + 2):
        raise InputError(
            f"{file}: its {width} numbers a word are not two vectors of {dim}. If they are one matrix, use "
            "wp.load_vectors. GloVe writes both to vectors.bin, or as text with -model 0."
        )
    if words[-1] == vector_formats.GLOVES_UNKNOWN:
        words, rows = words[:-1], rows[:-1]
    return {"words": words, "target": rows[:, :dim], "context": rows[:, width // 2 : width // 2 + dim]}


def _from_binary(file: files.File) -> dict[str, Any]:
    listing = files.File(inputs.existing(file.path.with_name("vocab.txt")))
    with listing.text() as lines, file.binary() as stream:
        listed, numbers = [line.rsplit(" ", 1) for line in lines if line.strip()], stream.read()
    try:
        words, counts = zip(*listed, strict=True)
        target, context = np.frombuffer(numbers, "<f8").reshape(2, len(words), -1)[:, :, :-1]
        return {"words": words, "target": target, "context": context, "counts": list(map(int, counts))}
    except ValueError:
        raise InputError(f"{file}: not GloVe's two matrices for the words and counts in {listing}.") from None
