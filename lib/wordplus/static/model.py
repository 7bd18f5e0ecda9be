"""A trained skip-gram model: two matrices, the ways to combine them, and its folder on disk."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from wordplus.errors import InputError, require_choice
from wordplus.static import foreign_models
from wordplus.static.space import Matrix, Space, Vocabulary, unit
from wordplus.static.tokens import Splitter, Tokenizer
from wordplus.storage import files, paths, provenance

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
BUNDLED = "wikipedia-mini"
_DESCRIPTION = "model.json"
_OWN_FILES = {_DESCRIPTION, "words.json", "target.npy", "context.npy", "counts.npy"}

VIEWS: dict[str, Callable[[Model], Space]] = {
    "target": lambda model: model.space_of(model.target),
    "context": lambda model: model.space_of(model.context),
    "sum": lambda model: model.mix(1),
    "concat": lambda model: model.space_of(np.hstack([model.target, model.context])),
    # Controls: what else could explain a gain from the sum?
    "centred target": lambda model: model.view("target").centred(),
    "target-pc": lambda model: model.view("target").remove_pcs(1),
    "normalised sum": lambda model: model.space_of(unit(model.target) + unit(model.context)),
    "centred sum": lambda model: model.view("sum").centred(),
    "sum-pc": lambda model: model.view("sum").remove_pcs(1),
}


class Model:
    """`target` and `context` are (V, d) float32 arrays, with rows in the order of `words`: most frequent first."""

    def __init__(
        self,
        words: Iterable[str],
        target: ArrayLike,
        context: ArrayLike,
        *,
        counts: ArrayLike | None = None,
        tokenizer: Tokenizer | None = None,
        recipe: dict[str, Any] | None = None,
    ) -> None:
        self.vocabulary = Vocabulary(words)
        self.words = self.vocabulary.words
        self.target: Matrix = np.asanyarray(target, np.float32)
        self.context: Matrix = np.asanyarray(context, np.float32)
        self.counts = None if counts is None else np.asarray(counts, np.int64)
        self.tokenizer = tokenizer or Tokenizer()
        self.recipe = recipe or {}
        if self.target.ndim != 2 or self.target.shape != self.context.shape or len(self.target) != len(self.words):
            raise InputError(
                f"{len(self.words)} words need two matrices of one shape with as many rows, "
                f"not {self.target.shape} and {self.context.shape}."
            )

    def __repr__(self) -> str:
        return f"Model({len(self.words):,} words, {self.target.shape[1]} dimensions)"

    def space_of(self, vectors: ArrayLike) -> Space:
        return Space(self.vocabulary, vectors, self.tokenizer)

    def view(self, name: str) -> Space:
        """One of the paper's four ("target", "context", "sum", "concat") or a control; see `VIEWS`."""
        require_choice("view", name, VIEWS)
        return VIEWS[name](self)

    def mix(self, alpha: float) -> Space:
        """target + alpha · context."""
        mixed = np.float32(alpha) * self.context
        mixed += self.target
        return self.space_of(mixed)

    def neighbours(self, word: str, k: int = 10, *, source: str = "target", among: str = "target") -> pd.Series:
        """The words whose `among` vectors lie nearest to the word's `source` vector."""
        return self.view(among).nearest(self.view(source)[word], k, exclude=[word])

    def head(self, size: int) -> Model:
        """The model cut to its most frequent words."""
        counts = None if self.counts is None else self.counts[:size]
        matrices = self.target[:size], self.context[:size]
        return Model(self.words[:size], *matrices, counts=counts, tokenizer=self.tokenizer, recipe=self.recipe)

    def save(self, path: files.PathLike, *, half: bool = False) -> None:
        """Write a folder of JSON and `.npy` files. `half` stores float16."""
        folder = Path(path).expanduser()
        if folder.is_file() or (folder.is_dir() and {entry.name for entry in folder.iterdir()} - _OWN_FILES):
            raise InputError(f"{folder}: holds something other than a model, which saving would replace.")
        with files.atomic(folder) as scratch:
            scratch.mkdir()
            self.write_into(scratch, half)

    def write_into(self, folder: Path, half: bool = False) -> None:
        for name, matrix in [("target", self.target), ("context", self.context)]:
            np.save(folder / f"{name}.npy", matrix.astype(np.float16) if half else np.ascontiguousarray(matrix))
        if self.counts is not None:
            np.save(folder / "counts.npy", self.counts)
        files.write_json(folder / "words.json", self.words)
        description = {"format": FORMAT_VERSION, "tokenizer": self.tokenizer.describe(), "recipe": self.recipe}
        files.write_json(folder / _DESCRIPTION, description)


def load_model(path: files.PathLike, *, allow_pickle: bool = False, tokenizer: Splitter | None = None) -> Model:
    """Open "wikipedia-mini", a saved model's folder, a fastText `.bin`, or (with `allow_pickle`) a gensim model.

    Pass `tokenizer` again if the model was trained with a function of your own.
    """
    location = paths.bundled("data", BUNDLED) if path == BUNDLED else files.existing(path)
    model = _read_folder(location) if location.is_dir() else Model(**foreign_models.read_model(location, allow_pickle))
    if path == BUNDLED:
        provenance.note("models", BUNDLED, files.sha256(location / "target.npy"))
    if tokenizer is not None:
        model.tokenizer = Tokenizer(tokenizer, model.tokenizer.lowercase)
    return model


def _read_folder(folder: Path) -> Model:
    if not (folder / _DESCRIPTION).exists():
        raise InputError(f"{folder}: has no {_DESCRIPTION}, so it is not a wordplus model.")
    description = files.read_json(folder / _DESCRIPTION)
    try:
        if description["format"] > FORMAT_VERSION:
            raise ValueError(f"it has format {description['format']}, and needs a newer wordplus")
        target, context = (np.load(folder / f"{name}.npy", mmap_mode="r") for name in ("target", "context"))
        counts = np.load(folder / "counts.npy") if (folder / "counts.npy").exists() else None
        words, tokenizer = files.read_json(folder / "words.json"), Tokenizer(**description["tokenizer"])
        return Model(words, target, context, counts=counts, tokenizer=tokenizer, recipe=description["recipe"])
    except (OSError, ValueError, EOFError, KeyError, TypeError) as error:
        raise InputError(f"{folder}: the model cannot be opened ({error}).") from error
