"""A few words as points on a plane, with labels that do not overlap."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from wordplus.errors import InputError

MOST_WORDS = 30
Points = NDArray[np.float64]


def flatten(similarities: NDArray[Any]) -> Points:
    """Points whose distances follow the similarities as well as two dimensions allow (classical scaling)."""
    squared = (2 - 2 * np.asarray(similarities, float)) * (1 - np.eye(len(similarities)))
    centring = np.eye(len(squared)) - 1 / len(squared)
    values, axes = np.linalg.eigh(-centring @ squared @ centring / 2)
    points = (axes * np.sqrt(values.clip(0)))[:, :-3:-1]
    return np.asarray(points * np.where(points[0] < 0, -1, 1))  # fixing the signs keeps the map from flipping


def _free_place(point: Points, size: Points, taken: Sequence[Bbox], frame: Bbox) -> Bbox:
    """The box nearest to the point that touches no other. It leaves the frame only when that is full."""
    for ring in count(1):
        for angle in np.linspace(0, 2 * np.pi, 12, endpoint=False):
            middle = point + (size / 2 + 7 * ring) * [np.cos(angle), np.sin(angle)]
            box = Bbox([middle - size / 2, middle + size / 2])
            is_inside = frame.contains(*box.min) and frame.contains(*box.max)
            if (is_inside or ring > 80) and not box.padded(2).count_overlaps(taken):
                return box
    raise AssertionError


def draw(points: Points, words: Sequence[str], axes: Any = None) -> Any:
    if len(words) > MOST_WORDS:
        raise InputError(f"A map holds up to {MOST_WORDS} words, not {len(words)}.")
    # A layout engine would move the frame after the labels had been placed in it.
    axes = axes or plt.subplots(figsize=(7, 4), layout="none")[1]
    axes.scatter(*points.T, s=14, color="0.2")
    axes.margins(0.2)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim(), xticks=[], yticks=[])
    axes.set_xlabel("Words that lie close together are similar. The directions mean nothing.")
    pixels = axes.transData.transform(points)
    taken = [Bbox([pixel - 3, pixel + 3]) for pixel in pixels]
    for word, point, pixel in zip(words, points, pixels, strict=True):
        label = axes.text(0, 0, word, ha="center", va="center")
        taken.append(box := _free_place(pixel, label.get_window_extent().size, taken, axes.bbox))
        middle, nearest = axes.transData.inverted().transform(
            [box.get_points().mean(axis=0), pixel.clip(box.min, box.max)]
        )
        label.set_position(middle)
        axes.plot(*np.transpose([point, nearest]), color="0.6", linewidth=0.6)
    return axes
