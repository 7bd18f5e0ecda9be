"""How likely two words are to be opposites. A cosine cannot tell, since opposites are used alike."""

from typing import Any

import numpy as np
from scipy.special import expit

from wordplus.contextual.systems import wordnet
from wordplus.contextual.systems.named_models import encoder_for
from wordplus.contextual.systems.signals import Values, WordPairs, vectors_alone
from wordplus.static.space import Matrix


def features(pairs: WordPairs, precision: str = "auto", device: str | None = None) -> Matrix:
    """The same in either order. MiniLM puts translations close together, so English can teach other languages."""
    first, second = vectors_alone(encoder_for("MiniLM", precision, device), pairs)
    size = first.shape[1]
    return np.hstack([first * second * size, np.abs(first - second) * size**0.5])


def guessed(pairs: WordPairs, detector: Any, precision: str, device: str | None) -> Values:
    """From 0 to 1, by a logistic regression with the detector's `weights` and `intercept`."""
    return np.asarray(expit(features(pairs, precision, device) @ detector["weights"] + detector["intercept"]))


def listed(pairs: WordPairs) -> Values:
    """1 for English words that WordNet lists as opposites, and never as synonyms."""
    base_forms = [(wordnet.base_form(first), wordnet.base_form(second)) for first, second in pairs]
    return np.array([wordnet.are_antonyms(*pair) and not wordnet.are_synonyms(*pair) for pair in base_forms], float)
