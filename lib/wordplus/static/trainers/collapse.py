"""A model that has learned too little, so that all its target vectors point the same way."""

from dataclasses import asdict

import numpy as np

from wordplus.static.model import Model
from wordplus.static.space import norms
from wordplus.static.trainers.settings import Settings

_COLLAPSED = 0.8  # docs/training.md has the measurements
_FEWEST_WORDS = 50  # the few words of a toy corpus may really be alike


def mean_cosine(model: Model) -> float:
    """Between the target vectors of two different words, over all pairs."""
    lengths = norms(model.target)
    total = (1 / np.where(lengths == 0, 1, lengths)) @ model.target  # the sum of the unit vectors, without a copy
    count = len(model.words)
    return float((total @ total - np.count_nonzero(lengths)) / (count * (count - 1)))


def caution(model: Model) -> str:
    """That the model has collapsed, and what to do. It is empty for a sound model."""
    if len(model.words) < _FEWEST_WORDS or (alike := mean_cosine(model)) <= _COLLAPSED:
        return ""
    suited = asdict(Settings.for_size(model.recipe.get("tokens", 0), "adaptive", {}))
    raised = [
        f"{name}={suited[name]}"
        for name in ("window", "epochs", "sample", "learning_rate")
        if 0 < model.recipe.get(name, 0) < suited[name]
    ]
    advice = "Give it more text, or more epochs."
    if raised:
        advice = f"Try {', '.join(raised)}, which is what the adaptive preset chooses for this much text."
    return (
        f"The model has collapsed: two words picked at random have a cosine of {alike:.2f}, "
        f"so its neighbours and scores mean little. {advice}"
    )
