"""The mirror's directions and dial, on matrices that are a reflection by construction."""

import numpy as np
import pytest
from scipy import stats

import wordplus as wp
from wordplus.experiments import mirror
from wordplus.static import reflection

WORDS = [f"w{i}" for i in range(200)]
SIGNS = np.array([-1, -1, 1, 1, 1, 1])


def reflected(seed=0, noise=0.0):
    """A model whose first two patterns are opposed, turned to a random angle; and the patterns themselves."""
    patterns = np.random.default_rng(9).normal(size=(200, 6))
    patterns = np.linalg.qr(patterns - patterns.mean(axis=0)).Q * np.arange(16, 10, -1)
    random = np.random.default_rng(seed)
    turn, errors = stats.ortho_group.rvs(6, random_state=random), noise * random.normal(size=(2, 200, 6))
    target, context = (patterns + errors[0]) @ turn, (patterns * SIGNS + errors[1]) @ turn
    return wp.Model(WORDS, target, context, counts=9000 // np.arange(1, 201), recipe={"seed": seed}), patterns


def products(space):
    return space.vectors @ space.vectors.T


def test_the_negative_directions_are_the_opposed_patterns():
    model, patterns = reflected()
    found = reflection.directions(model.target, model.context)
    np.testing.assert_allclose(found.values, np.sort(2 * SIGNS * np.arange(16, 10, -1) ** 2), rtol=1e-4)
    np.testing.assert_allclose(abs(model.target @ found.negative.T), abs(patterns[:, :2]), atol=1e-3)


def test_the_sum_keeps_one_half_and_the_difference_the_other():
    model, patterns = reflected()
    for space, kept in [
        (model.view("sum"), 2 * patterns[:, 2:]),
        (model.view("difference"), 2 * patterns[:, :2]),
    ]:
        np.testing.assert_allclose(products(space), kept @ kept.T, atol=1e-3)


def test_only_a_true_reflection_fits_the_picture():
    shapes = mirror.shapes([reflected()[0]]).set_index("context rows")
    fits = shapes[["sum in positive", "difference in negative", "cosine to reflection"]]
    assert fits.loc["trained"].tolist() == pytest.approx([1, 1, 1], abs=1e-4) and fits.loc["shuffled"].max() < 0.8
    assert shapes.loc["trained", "target in negative"] == pytest.approx(
        (16**2 + 15**2) / np.sum(np.arange(11, 17) ** 2)
    )


@pytest.mark.parametrize("beta", [-1, -0.4, 0, 0.3, 1])
def test_the_dial_equals_its_formula(beta):
    model = reflected(noise=0.5)[0]
    t, c = model.target - model.target.mean(axis=0), model.context - model.context.mean(axis=0)
    top = (1 + beta) * (t @ t.T + c @ c.T) + (1 - beta) * (t @ c.T + c @ t.T)
    lengths = np.sqrt(np.square(t + c).sum(axis=1) + abs(beta) * np.square(t - c).sum(axis=1))
    expected = top[3] / lengths[3] / lengths
    assert model.dial(beta).similarity("w3", "w7") == pytest.approx(expected[7], abs=1e-5)
    assert model.dial(beta).neighbours("w3", 1).item() == pytest.approx(np.delete(expected, 3).max(), abs=1e-5)


@pytest.mark.parametrize("beta", [1.5, float("nan"), "1", None])
def test_the_dial_has_ends(beta):
    with pytest.raises(wp.InputError, match="from -1"):
        reflected()[0].dial(beta)


def test_the_weighted_view_is_the_centred_concatenation_times_sif_weights():
    model = reflected(noise=0.5)[0]
    weighted, plain = model.view("weighted concat").vectors, model.view("centred concat").vectors
    shares = model.counts / model.counts.sum()
    np.testing.assert_allclose(weighted, plain * (1e-3 / (1e-3 + shares))[:, None], rtol=1e-4)
