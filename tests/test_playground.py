"""The widgets' plain functions. tests/test_notebooks.py drives the widgets themselves in a browser."""

from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy.spatial.distance import pdist

import wordplus as wp
from wordplus.showing import playground, word_maps

plt.switch_backend("agg")


@pytest.mark.parametrize("spread", [0, 0.01, 1])
def test_labels_never_overlap_however_close_their_points(mini, spread):
    points = np.r_[[[-1, -1], [1, 1]], spread * np.random.default_rng(0).normal(size=(28, 2))]
    axes = word_maps.draw(points, mini.words[2000:2030], "title")
    axes.figure.canvas.draw()
    boxes = [label.get_window_extent() for label in [*axes.texts, axes.title]]
    plt.close(axes.figure)
    assert len(boxes) == 31 and not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_a_map_of_vectors_in_one_plane_keeps_their_distances():
    vectors = wp.unit(np.random.default_rng(0).normal(size=(6, 2)))
    np.testing.assert_allclose(pdist(word_maps.flatten(vectors @ vectors.T)), pdist(vectors), atol=1e-3)


def test_a_distance_looks_the_same_in_every_direction(mini, monkeypatch):
    monkeypatch.setattr(plt, "show", lambda: None)
    words = ["three", "four", "democracy"]
    playground.show_map(mini, 1, " ".join(words))
    axes = plt.gca()
    axes.figure.canvas.draw()
    on_screen = pdist(axes.transData.transform(axes.collections[0].get_offsets()))
    plt.close(axes.figure)
    true = pdist(wp.unit(mini.view("centred concat").lookup(words)))
    np.testing.assert_allclose(on_screen / on_screen[0], true / true[0], rtol=1e-3)


@pytest.mark.parametrize(
    ("typed", "said"), [("", "Type one word"), ("new york", "single words"), ("**mouse**", "mice")]
)
def test_a_box_says_what_to_type_in_a_first_state_that_needs_no_front_end(mini, typed, said):
    (shown,) = playground.neighbours_widget(mini, typed).children[-1].outputs
    assert said in shown["text"]


def test_a_word_that_the_model_lacks_is_named_and_has_no_stand_in(mini, capsys):
    playground.show_mix(mini, 0.5, False, False, "teacher", "paris frnace rome")
    playground.show_map(mini, 1, "paris frnace rome")
    printed = capsys.readouterr().out
    assert (
        printed.count("'frnace' is not in the vocabulary") == 2
        and "is to" not in printed
        and "at least three" in printed
    )


def test_a_map_of_too_many_words_is_refused(mini, capsys):
    playground.show_map(mini, 1, " ".join(mini.words[:31]))
    assert "up to 30 words, not 31" in capsys.readouterr().out
