"""The two official scores of SemEval-2020 Task 3."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wordplus.errors import InputError
from wordplus.scoring.benchmark_files import pair_key
from wordplus.scoring.results import Result


def pair_groups(pairs: pd.DataFrame) -> NDArray[np.int64]:
    """The same number for rows that hold the same two words."""
    return pd.factorize(pd.Series(map(pair_key, pairs["word1"], pairs["word2"])))[0]


def unscorable(pairs: pd.DataFrame) -> dict[str, str]:
    """The subtasks for which these pairs' ratings give no score, each with the reason."""
    if "sim1" not in pairs:
        return {"scoring": "These pairs have no ratings (columns sim1 and sim2)."}
    reasons = {}
    if (pairs["sim1"] == pairs["sim2"]).all():
        reasons["subtask 1"] = "Every pair has the same rating in both contexts, so there is no change to predict."
    if len({*pairs["sim1"], *pairs["sim2"]}) == 1:
        reasons["subtask 2"] = "All the ratings are the same, so nothing can correlate with them."
    return reasons


def score_pairs(predictions: pd.DataFrame, pairs: pd.DataFrame) -> dict[str, Result]:
    """The result "subtask1" scores the change between contexts, and "subtask2" both contexts' similarities, pooled."""
    if "sim1" not in pairs:
        raise InputError(
            "These pairs have no gold scores (columns sim1 and sim2), so there is nothing to score against. "
            "If the file has them under other names, read it with columns={'sim1': NAME, 'sim2': NAME}."
        )
    if len(predictions) != len(pairs):
        raise InputError(f"There are {len(predictions)} predictions for {len(pairs)} pairs.")
    texts = pairs.filter(["word1", "word2", "context1", "context2"]).astype(object)
    identity = pd.util.hash_pandas_object(texts, index=False).to_numpy()  # so that only like is compared with like
    about = pd.DataFrame({"row": np.arange(len(pairs)), "group": pair_groups(pairs), "contexts": identity})

    def items(column: str, gold: pd.Series) -> pd.DataFrame:
        predicted = predictions[column].to_numpy(float)
        return about.assign(predicted=predicted, gold=gold.to_numpy(float), scored=~np.isnan(predicted))

    both = [items(f"sim_context{k}", pairs[f"sim{k}"]).assign(context=k) for k in (1, 2)]
    return {
        "subtask1": Result("subtask 1", "uncentred Pearson", items("change", pairs["sim2"] - pairs["sim1"])),
        "subtask2": Result("subtask 2", "harmonic mean", pd.concat(both, ignore_index=True)),
    }
