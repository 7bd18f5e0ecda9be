"""The time that each system for pairs takes on English CoSimLex, with its weights loaded and nothing cached."""

import os
import tempfile
from time import perf_counter
from unittest.mock import patch

import pandas as pd

import wordplus as wp
from wordplus.contextual import checkpoints


def measure(trial):
    pairs, rows = wp.read_pairs("cosimlex-en"), []
    pairs = pairs.head(4) if trial else pairs
    default = checkpoints.resolve_precision("auto", "cpu")
    for name, precision in dict.fromkeys([("baseline", "float32"), ("small", "float32"), ("small", default)]):
        with tempfile.TemporaryDirectory() as cold, patch.dict(os.environ, WORDPLUS_HOME=cold):
            system = wp.system(name, precision=precision, device="cpu")
            system.predict(wp.read_pairs("examples-en").head(2))
            started = perf_counter()
            system.predict(pairs)
            rows.append({"system": name, "precision": precision, "seconds": perf_counter() - started, "n": len(pairs)})
    table = pd.DataFrame(rows)
    return table.assign(**{"share of the baseline's time": table["seconds"] / table["seconds"][0]})
