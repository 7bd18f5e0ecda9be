"""The published tables of the four languages, shaped for notebook 13."""

import pandas as pd

from wordplus.showing.outputs import brief, published

_TESTS = {
    "google syntactic": "grammar analogies",
    "croatian-analogies syntactic": "grammar analogies",
    "finnish-analogies": "meaning analogies",
    "croatian-analogies semantic": "meaning analogies",
    "wordsim353": "related words",
    "wordsim353-hr": "related words",
    "stability": "stability",
}


def word_forms() -> pd.DataFrame:
    """On equal amounts of text, with the share of the target vectors that the sum discards."""
    forms = published("forms", "languages-matched").set_index("language")[["tokens", "forms", "text in rare forms"]]
    trained = published("shapes", "languages-matched").query("`context rows` == 'trained'")
    return forms.assign(**{"share in negative directions": trained.groupby("language")["target in negative"].mean()})


def corpora() -> pd.DataFrame:
    return published("forms", "languages").set_index("language")[["corpus", "tokens"]]


def _contrasts(stage: str) -> pd.DataFrame:
    table = published("contrasts", stage)
    named = table.assign(test=table["benchmark"].map(_TESTS), model=table["first"].str.partition(":")[0])
    return named.dropna(subset="test")


def _from_the_sum(stage: str) -> pd.DataFrame:
    return _contrasts(stage).query("first.str.endswith('centred sum') and second.str.endswith('centred target')")


def sum_on_equal_text() -> pd.DataFrame:
    return _from_the_sum("languages-matched").query("test != 'meaning analogies'")


def sum_on_all_text() -> pd.DataFrame:
    return brief(_from_the_sum("languages"), ["language", "test"], "model")


def subword_gains() -> pd.DataFrame:
    gains = _contrasts("languages").query("first == 'subwords: target' and second == 'words: target'")
    return brief(gains, ["language", "test"], "contrast")


def grammar_scores() -> pd.DataFrame:
    scores = published("scores", "languages-matched").query("benchmark.str.endswith('syntactic')")
    return brief(scores[scores["view"].str.endswith(("centred target", "centred sum"))], "view", "language")


def grammar_controls() -> pd.DataFrame:
    rows = _contrasts("languages-matched").query("test == 'grammar analogies' and second == 'subwords: centred target'")
    return brief(rows, "first", "language")
