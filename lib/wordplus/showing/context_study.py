"""The published tables of the JUSTMasters study, shaped for the notebooks' full-scale sections."""

import pandas as pd

from wordplus.scoring.verdicts import judge_claims
from wordplus.showing.outputs import brief, published


def _with_stand_ins_named(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """Outside English, the paper's ensemble could not be run."""
    renamed = table[column].str.replace("justmasters", "stand-in")
    return table.assign(**{column: table[column].where(table["language"] == "en", renamed)})


def overview() -> pd.DataFrame:
    rebuilt = published("systems", "ensembles").query("language == 'en' or system != 'justmasters'")
    return brief(rebuilt, ["language", "system"], "subtask")


def baseline() -> pd.DataFrame:
    rebuilt = published("paper", "ensembles").query("system == 'baseline'")
    return rebuilt.set_index(["language", "subtask"])[["published", "score", "low", "high", "n"]].astype({"n": int})


def english_layers() -> pd.DataFrame:
    return published("layers", "layers", "layers-english").query("language == 'en' and subtask == 'subtask 2'")


def layers_by_language() -> pd.DataFrame:
    return published("layers", "layers").query("form == 'standardised' and subtask == 'subtask 1'")


def papers_rows() -> pd.DataFrame:
    paper, rows = published("paper", "ensembles"), ["language", "system", "kind"]
    ours = brief(paper, rows, "subtask").replace("not scored", "")
    theirs = paper.pivot_table("published", rows, "subtask").add_prefix("published ")
    return ours.join(theirs.map("{:.3f}".format, na_action="ignore")).fillna("")


def stand_ins() -> pd.DataFrame:
    rows = published("paper", "ensembles").query("kind == 'stand-in'")
    return rows.drop_duplicates(["language", "system"]).set_index(["language", "system"])[["note"]]


def papers_gaps() -> pd.DataFrame:
    """How far the paper's single model leads its ensemble, beside the width of one interval on those pairs."""
    second = published("paper", "ensembles").query("subtask == 'subtask 2' and language in ['hr', 'sl']")
    figures = second.pivot_table("published", "language", "system")
    widths = second.query("kind == 'stand-in' and system == 'fastText'").set_index("language").eval("high - low")
    gaps = figures["fastText"] - figures["JUSTMasters"]
    return pd.DataFrame({"published gap": gaps, "width of a static model's interval": widths})


def ratios() -> pd.DataFrame:
    return published("ratios", "ensembles").query("subtask == 'subtask 2'")


def ablations() -> pd.DataFrame:
    return published("ablations", "ensembles")


def systems() -> pd.DataFrame:
    return _with_stand_ins_named(published("systems", "ensembles"), "system")


def main_systems() -> pd.DataFrame:
    rows = systems()
    order = ["baseline", "justmasters", "stand-in", "best", "pair"]
    return pd.concat(rows[rows["system"] == system] for system in order)


def paired(system: str) -> pd.DataFrame:
    """One system's lead over each rival."""
    contrasts = published("contrasts", "ensembles")
    return _with_stand_ins_named(contrasts[contrasts["first"] == system], "contrast")


def paired_with_best() -> pd.DataFrame:
    return paired("best").set_index(["language", "contrast", "subtask"])[["difference", "low", "high", "p", "n"]]


def claims() -> pd.DataFrame:
    return judge_claims(published("tests", "ensembles"), "context_claims")[0].set_index("claim")


def paper_against_parts() -> pd.DataFrame:
    """The English ensemble's lead over the baseline, and over itself with one thing changed."""
    tests = published("tests", "ensembles").query("language == 'en'")
    named = {"first part": "BERT large alone", "second part": "RoBERTa alone"}
    return tests.assign(rival=tests["second"].replace(named))


def static_ensembles() -> pd.DataFrame:
    """The ensembles of our own static parts, joined as the paper joins its own, and each part alone."""
    rows = published("static-scores", "ensembles").query("view == 'target, unscaled' and subtask == 'subtask 2'")
    return brief(rows, "system", "language")


def static_views() -> pd.DataFrame:
    """Each view's lead over the target vectors, in the ensemble whose two parts are both our own."""
    rows = published("static-contrasts", "ensembles")
    return rows.query("system == 'our words + our subwords' and subtask == 'subtask 2'")


def parts(system: str) -> pd.DataFrame:
    """A system's lead over each of its parts alone, or over itself without one idea."""
    rows = published("part-contrasts", "ensembles")
    own = rows[rows["system"] == system]
    return own.assign(part=own["language"] + ": " + own["second"])


def bert_readings() -> pd.DataFrame:
    rows = published("readings", "ensembles").query("reading == 'in context' and subtask == 'subtask 2'")
    return brief(rows, ["layers", "pooling"], "language")


def usages() -> pd.DataFrame:
    return published("usage-scores", "usages")


def usage_gains() -> pd.DataFrame:
    """On the sets that have enough words for an interval."""
    return published("usage-contrasts", "usages").query("second == 'best single layer'").dropna(subset="low")


def scores_by_cost() -> pd.DataFrame:
    costed = systems().query("gigaflops > 0 and subtask == 'subtask 2' and system != 'stand-in'")
    return costed.rename(columns={"gigaflops": "GFLOP per word piece"})


def supervised() -> pd.DataFrame:
    return brief(published("supervised", "ensembles"), ["language", "system"], "subtask")


def signals() -> pd.DataFrame:
    return published("signals", "develop")
