"""Both matrices, as Stanford's GloVe trainer writes them. Each row ends in a bias, which is dropped."""

from pathlib import Path
from typing import Any

import numpy as np

from wordplus.errors import InputError
from wordplus.static import vector_formats
from wordplus.static.vector_files import collect
from wordplus.storage import files


def read_model(path: Path) -> dict[str, Any]:
    """The arguments of a `Model`."""
    return _from_binary(path) if path.suffix == ".bin" else _from_text(path)


def _from_text(path: Path) -> dict[str, Any]:
    """Its header, if it has one, describes only one of the matrices."""
    file = vector_formats.vector_file(path)
    words, rows = collect(file, vector_formats.text_entries(file, None, "utf-8", heed_header=False))
    width = rows.shape[1]
    if width < 4 or width % 2 or width % 50 == 0 or width % 64 == 0:  # nobody trains 149 dimensions
        raise InputError(
            f"{path}: its {width} numbers a word are one matrix, for wp.load_vectors. GloVe writes both to "
            "vectors.bin, or as text with -model 0."
        )
    if words[-1] == "<unk>":  # the trainer's mean of the rarest words
        words, rows = words[:-1], rows[:-1]
    return {"words": words, "target": rows[:, : width // 2 - 1], "context": rows[:, width // 2 : -1]}


def _from_binary(path: Path) -> dict[str, Any]:
    listing = files.File(files.existing(path.with_name("vocab.txt")))
    try:
        with listing.text() as stream:
            words, counts = zip(*(line.rsplit(" ", 1) for line in stream if line.strip()), strict=True)
        target, context = np.memmap(path, "<f8", "r").reshape(2, len(words), -1)[:, :, :-1]
        return {"words": words, "target": target, "context": context, "counts": list(map(int, counts))}
    except ValueError:
        raise InputError(f"{path}: not GloVe's two matrices for the words and counts in {listing}.") from None
