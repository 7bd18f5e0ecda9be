"""Puts a transformer's dimensions on one scale, with statistics from a fixed reference text.

A few dimensions are huge in every word's vector, and would otherwise decide every cosine.
"""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordplus.contextual.contexts import Context, every_word
from wordplus.contextual.pairs import read_pairs
from wordplus.contextual.transformer import Transformer
from wordplus.errors import InputError
from wordplus.static.space import Matrix
from wordplus.storage.downloads import LANGUAGES

DOMINANT_DIRECTIONS = 2
_SHORTEST_WORD = 4  # targets are content words, and most shorter words are not


def _reference(language: str) -> list[Context]:
    pairs = read_pairs(f"examples-{language}")
    contexts = []
    for text, spans in map(every_word, [*pairs["context1"], *pairs["context2"]]):
        long_words = tuple((start, end) for start, end in spans if end - start >= _SHORTEST_WORD)
        contexts.append(Context(text, long_words))
    return contexts


def statistics_file(folder: Path, source: str, language: str | None) -> Path:
    return folder / f"{source.replace(' ', '-')}.{language if language in LANGUAGES else 'any'}.npy"


class Standardiser(NamedTuple):
    mean: Matrix  # (layers, 1, d)
    spread: Matrix  # (layers, 1, d)
    directions: Matrix  # (layers, DOMINANT_DIRECTIONS, d), of the standardised vectors

    @classmethod
    def fit(cls, encoder: Transformer, language: str | None) -> Standardiser:
        """On the example sentences of the language, or of all four if it is none of them."""
        known = [one for one in LANGUAGES if one == language] or LANGUAGES
        states = np.concatenate([encoder.by_layer(_reference(one)) for one in known], axis=1)
        states = states.compress(~np.isnan(states[0, :, 0]), axis=1)
        if states.shape[1] <= DOMINANT_DIRECTIONS:
            raise InputError(f"{encoder.name} cannot read the sentences in {', '.join(known)} that standardise it.")
        mean = states.mean(axis=1, keepdims=True)
        spread = states.std(axis=1, keepdims=True).clip(1e-3)
        directions = [
            np.linalg.svd(layer, full_matrices=False).Vh[:DOMINANT_DIRECTIONS] for layer in (states - mean) / spread
        ]
        return cls(mean, spread, np.array(directions))

    def __call__(self, states: Matrix, remove_directions: bool = False) -> Matrix:
        scaled = (states - self.mean) / self.spread
        if remove_directions:
            scaled -= (scaled @ self.directions.transpose(0, 2, 1)) @ self.directions
        return scaled

    def save(self, path: Path) -> None:
        np.save(path, np.concatenate(self, axis=1).astype(np.float16))

    @classmethod
    def load(cls, path: Path) -> Standardiser:
        return cls(*np.split(np.load(path).astype(np.float32), [1, 2], axis=1))
