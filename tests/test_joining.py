"""The cosines that the experiments on layers and on joining start from."""

import numpy as np
import pytest
import tiny_models

import wordplus as wp
from wordplus.notebook import layer_cosines


@pytest.mark.parametrize("read", [wp.read_pairs, wp.read_usages])
def test_stopping_early_leaves_the_lower_layers_as_they_are(tmp_path, read):
    tiny_models.save(tmp_path, kind="wordpiece")
    table = read("examples-en")
    lower, whole = (layer_cosines([str(tmp_path)], table, "en", "float32", up_to) for up_to in (0.5, 1))
    for key, layers in lower.items():
        assert 1 < layers.shape[1] < whole[key].shape[1]
        np.testing.assert_allclose(layers, whole[key][layers.columns], atol=1e-5)
