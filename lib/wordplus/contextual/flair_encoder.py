"""Flair's character language models. Needs the `flair` extra, in an environment of its own."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from wordplus.contextual import checkpoints
from wordplus.contextual.contexts import Context, as_contexts
from wordplus.contextual.elmo import words_with_targets
from wordplus.errors import UnavailableError
from wordplus.static.space import Matrix
from wordplus.storage import downloads


@contextmanager
def _on(device: str) -> Iterator[None]:
    """flair takes its device from one variable for the whole process."""
    import flair
    import torch

    before = flair.device
    flair.device = torch.device(device)
    try:
        yield
    finally:
        flair.device = before


def _require_if_offline(model: str) -> None:
    """flair has no offline mode, so we look in its cache for the models that the paper uses."""
    import flair

    if (found := re.fullmatch("(hr|sl|fi)-(forward|backward)", model)) and not downloads.downloads_allowed():
        place = flair.cache_root / "embeddings" / f"lm-{found[1]}-opus-large-{found[2]}-v0.1.pt"
        if not place.exists():
            raise UnavailableError(f"WORDPLUS_OFFLINE is set, and flair's folder `embeddings` has no {place.name}.")


class Flair:
    """One model, such as "hr-forward" or a file, or several stacked."""

    def __init__(self, *models: str, allow_pickle: bool = False, device: str | None = None) -> None:
        self.name = "Flair " + " + ".join(models)
        try:
            from flair.embeddings import FlairEmbeddings, StackedEmbeddings
        except ImportError:
            raise UnavailableError("Flair is not installed: install wordplus with its `flair` extra.") from None
        if not allow_pickle:
            raise UnavailableError(
                "Flair's models are pickles, which can run code. To load them, pass allow_pickle=True."
            )
        for model in models:
            _require_if_offline(model)
        self.device = checkpoints.resolve_device(device)
        try:
            with _on(self.device):
                self._stack = StackedEmbeddings([FlairEmbeddings(model) for model in models])
        except (OSError, ValueError) as error:
            raise UnavailableError(f"flair could not load or download {' and '.join(models)} ({error}).") from error

    def encode(self, contexts: Sequence[Context | str]) -> Matrix:
        from flair.data import Sentence

        rows = []
        for words, targets in map(words_with_targets, as_contexts(contexts)):
            sentence = Sentence(words)
            with _on(self.device):
                self._stack.embed(sentence)
            rows += [np.mean([sentence[k].embedding.cpu().numpy() for k in found], axis=0) for found in targets]
        return np.array(rows)
