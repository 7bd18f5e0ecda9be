"""The widgets' plain functions. tests/test_notebooks.py drives the widgets themselves in a browser."""

from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy.spatial.distance import pdist

import wordplus as wp
from wordplus.showing import playground, word_maps
from wordplus.static.opening import probe_words

plt.switch_backend("agg")


@pytest.mark.parametrize("spread", [0, 0.01, 1])
def test_labels_never_overlap_however_close_their_points(mini, spread):
    points = np.r_[[[-1, -1], [1, 1]], spread * np.random.default_rng(0).normal(size=(28, 2))]
    axes = word_maps.draw(points, mini.words[2000:2030])
    axes.figure.canvas.draw()
    boxes = [label.get_window_extent() for label in axes.texts]
    plt.close(axes.figure)
    assert len(boxes) == 30 and not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_a_map_of_vectors_in_one_plane_keeps_their_distances():
    vectors = wp.unit(np.random.default_rng(0).normal(size=(6, 2)))
    np.testing.assert_allclose(pdist(word_maps.flatten(vectors @ vectors.T)), pdist(vectors), atol=1e-3)


def test_a_misspelt_word_is_named_and_the_others_keep_their_roles(mini, capsys):
    words = probe_words(mini, ["paris", "frnace", "rome", "italy"])
    assert [words[k] for k in (0, 2, 3)] == ["paris", "rome", "italy"] and "'france'" in capsys.readouterr().out
    assert probe_words(mini, "doctor") == ["doctor"]
    with pytest.raises(wp.InputError, match="Give 4 words here, not 3"):
        probe_words(mini, "paris france rome", 4)


@pytest.mark.parametrize(("typed", "said"), [("", "Type one word"), ("new york", "try york"), ("**mouse**", "mice")])
def test_a_box_says_what_to_type(mini, typed, said, capsys):
    playground.neighbours_widget(mini, typed)
    assert said in capsys.readouterr().out
