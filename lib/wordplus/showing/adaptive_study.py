"""The published test of the tuned presets against gensim's defaults, shaped for notebook 06."""

import pandas as pd

from wordplus.showing.outputs import brief, published

_TASKS = {
    "google-test semantic": "meaning analogies",
    "finnish-analogies": "meaning analogies",
    "croatian-analogies-test semantic": "meaning analogies",
    "google-test syntactic": "grammar analogies",
    "croatian-analogies-test syntactic": "grammar analogies",
    "bats syntactic": "BATS grammar",
    "men-test": "related words",
    "wordsim353-hr-test": "related words",
    "simlex999-test": "similar words",
    "stsb": "sentences",
}
_VIEWS = {"adaptive": "weighted concat", "recommended": "centred sum"}  # the view that each was chosen with


def _labelled(name: str) -> pd.DataFrame:
    table = published(name, "adaptive")
    size = table["max_tokens"].map(lambda tokens: f", {tokens / 1e6:g}M", na_action="ignore").fillna("")
    return table.assign(text=table["corpus"] + size, preset=table["preset"].fillna("adaptive"))


def _over_gensim() -> pd.DataFrame:
    table = _labelled("contrasts").query("second == 'other target' and n > 0")
    chosen = table[table["first"] == table["preset"].map(_VIEWS)]
    return pd.concat(chosen[chosen["benchmark"] == name].assign(task=task) for name, task in _TASKS.items())


def gains() -> pd.DataFrame:
    return _over_gensim().query("preset == 'adaptive'")


def both_presets() -> pd.DataFrame:
    table = _over_gensim()
    return table[table["text"].isin(table.query("preset == 'recommended'")["text"])]


def scores() -> pd.DataFrame:
    table = _labelled("scores").query("corpus == 'wikipedia' and preset == 'adaptive'")
    shown = table[table["view"].isin(["weighted concat", "centred sum", "other target"])]
    return brief(shown.replace({"view": {"other target": "gensim's defaults"}}), "benchmark", "view")


def share_of_time() -> float:
    timed = pd.concat(published(name, "speed") for name in ("recommended", "adaptive"))
    seconds = timed.set_index("preset")["training"]
    return float(seconds["adaptive"] / seconds["gensim's defaults"])
