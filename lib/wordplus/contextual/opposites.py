"""How likely two words are to be opposites. A cosine cannot tell, since opposites are used alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from wordplus.contextual import signals, wordnet
from wordplus.contextual.transformer import Transformer
from wordplus.static.space import Matrix, unit

WordPairs = Sequence[tuple[str, str]]


def vectors_alone(source: str, pairs: WordPairs, precision: str = "auto", device: str | None = None) -> Matrix:
    """(2, pairs, d): each word in lower case and without its context, in the model's last layer, at length 1."""
    encoder = Transformer(signals.MODELS[source], precision=precision, device=device)
    vectors = unit(encoder.lookup([word.lower() for pair in pairs for word in pair]))
    return np.stack([vectors[::2], vectors[1::2]])


def features(pairs: WordPairs, precision: str = "auto", device: str | None = None) -> Matrix:
    """The same in either order. MiniLM puts translations close together, so English can teach other languages."""
    first, second = vectors_alone("MiniLM", pairs, precision, device)
    size = first.shape[1]
    return np.hstack([first * second * size, np.abs(first - second) * size**0.5])


def guessed(pairs: WordPairs, detector: dict[str, Any], precision: str, device: str | None) -> NDArray[np.float64]:
    return np.asarray(expit(features(pairs, precision, device) @ detector["weights"] + detector["intercept"]))


def listed(pairs: WordPairs) -> NDArray[np.float64]:
    """1 for English words that WordNet lists as opposites, and never as synonyms."""
    base_forms = [(wordnet.base_form(first), wordnet.base_form(second)) for first, second in pairs]
    return np.array([wordnet.are_antonyms(*pair) and not wordnet.are_synonyms(*pair) for pair in base_forms], float)
