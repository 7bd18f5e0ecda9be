"""A few words as points on a plane, with labels that do not overlap."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

MOST_WORDS = 30
Points = NDArray[np.float64]
_WIDTH = 1.5  # as a multiple of the height


def flatten(similarities: NDArray[Any]) -> Points:
    """Points around zero, whose distances follow the similarities as well as a plane allows (classical scaling)."""
    squared = 2 - 2 * similarities
    np.fill_diagonal(squared, 0)
    centring = np.eye(len(squared)) - 1 / len(squared)
    values, axes = np.linalg.eigh(-centring @ squared @ centring / 2)
    points = (axes * np.sqrt(values.clip(0)))[:, [-1, -2]]
    return np.where(points[0] < 0, -points, points)  # fixing the signs keeps the map from flipping


def _places(pixel: Points, size: Points) -> Iterator[Bbox]:
    """Boxes for a label, in ever wider rings around its point."""
    for ring in count(1):
        for angle in np.radians(range(0, 360, 30)):
            middle = pixel + (size / 2 + 7 * ring) * [np.cos(angle), np.sin(angle)]
            yield Bbox([middle - size / 2, middle + size / 2])


def draw(points: Points, words: Sequence[str], title: str) -> Any:
    """Both axes have one scale, so that a distance looks the same in every direction."""
    # A layout engine would move the frame after the labels had been placed in it.
    _, axes = plt.subplots(figsize=(7, 4.6), layout="none")
    reach = 1.15 * abs(points / [_WIDTH, 1]).max()
    axes.set(xlim=(-_WIDTH * reach, _WIDTH * reach), ylim=(-reach, reach), aspect="equal")
    axes.apply_aspect()
    axes.set_axis_off()
    axes.scatter(points[:, 0], points[:, 1], s=14, color="0.2")
    heading = axes.set_title(f"{title}\nWords that lie close together are similar. The directions mean nothing.")
    pixels = axes.transData.transform(points)
    taken = [heading.get_window_extent(), *(Bbox([pixel - 3, pixel + 3]) for pixel in pixels)]
    to_point = axes.transData.inverted().transform
    for word, pixel in zip(words, pixels, strict=True):
        label = axes.text(0, 0, word, va="bottom")
        places = _places(pixel, np.array(label.get_window_extent().size))
        box = next(box for box in places if not box.padded(2).count_overlaps(taken))
        taken.append(box)
        label.set_position(tuple(to_point(box.min)))
        axes.plot(*to_point([pixel, pixel.clip(box.min, box.max)]).T, color="0.6", linewidth=0.6)
    return axes
