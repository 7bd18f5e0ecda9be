"""The published tables of the word2vec-PLUS study, shaped for the notebooks' full-scale sections."""

import pandas as pd

from wordplus.errors import require_choice
from wordplus.scoring.verdicts import judge_claims
from wordplus.showing.outputs import brief, published

_LARGEST = "corpus == 'wikipedia+gutenberg'"
_GAINS = "first == 'sum' and second in ['target', 'centred target']"
_PAPERS_TASKS = "benchmark in ['google', 'u2+u4', 'stsb-1118']"
_FOUR_TASKS = "benchmark in ['google', 'u2+u4', 'stsb-1118', 'men']"
_SWEPT = ["sides", "window", "sample", "learning_rate", "epochs", "dim", "min_count", "negative"]


def _by_set_up(table: pd.DataFrame) -> pd.DataFrame:
    labelled = table.assign(row=table["preset"] + ": " + table["corpus"])
    return labelled.sort_values("preset", kind="stable", ascending=False)


def claims() -> pd.DataFrame:
    return judge_claims(published("contrasts"))[0].set_index("claim")


def evidence(claim: str | int) -> pd.DataFrame:
    """The cells behind one claim's verdict."""
    verdicts, cells = judge_claims(published("contrasts"))
    require_choice("claim", str(claim), verdicts["claim"])
    own = cells[cells["claim"] == str(claim)].dropna(axis=1, how="all")
    shown = [
        "corpus",
        "preset",
        "window",
        "min_count",
        "benchmark",
        "contrast",
        "difference",
        "low",
        "high",
        "n",
        "status",
    ]
    return own.filter(shown)


def headline() -> pd.DataFrame:
    tasks = {
        "google": "analogies (Google)",
        "stsb-1118": "sentences (STS)",
        "men": "relatedness (MEN)",
        "simlex999": "similarity (SimLex)",
    }
    windows = {"paper": "two words on each side", "author": "previous word only"}
    table = published("contrasts", "replicate").query(f"{_LARGEST} and {_GAINS}")
    return table.assign(task=table["benchmark"].map(tasks), preset=table["preset"].map(windows)).dropna(subset="task")


def training_times() -> pd.DataFrame:
    """The mean as `score`, with the range of the timed runs."""
    runs = published("trainer", "speed").groupby(["window", "trainer"])["training"]
    seconds = runs.agg(score="mean", low="min", high="max").reset_index()
    return seconds.assign(window="window " + seconds["window"].astype(str))


def trainer_means() -> pd.DataFrame:
    runs = published("trainer", "speed").drop(columns="seed").groupby(["window", "trainer"]).mean(numeric_only=True)
    return runs.filter(regex=r"^(training|whole|(google|men) (target|sum))$")


def view_scores() -> pd.DataFrame:
    four_views = "view in ['target', 'context', 'sum', 'concat']"
    scores = published("scores", "replicate").query(f"{_LARGEST} and {_FOUR_TASKS} and {four_views}")
    return brief(scores, ["preset", "view"], "benchmark")


def view_contrasts() -> pd.DataFrame:
    rivals = "first == 'sum' and second in ['target', 'context', 'concat']"
    return published("contrasts", "replicate").query(f"{_LARGEST} and {_FOUR_TASKS} and {rivals}")


def term_neighbours() -> pd.DataFrame:
    return published("neighbours", "terms").query("preset == 'paper'").set_index(["word", "term"])[["nearest"]]


def term_scores() -> pd.DataFrame:
    return brief(published("scores", "terms").query("preset == 'paper'"), "benchmark", "view", digits=2)


def term_contrasts() -> pd.DataFrame:
    return published("contrasts", "terms")


def first_components() -> pd.DataFrame:
    shapes = published("geometry", "geometry").drop(columns=["stage", "total", "groups", "caveat"], errors="ignore")
    return shapes.rename(columns={"score": "with frequency"}).set_index(["preset", "view", "form"]).round(2)


def spectrum() -> pd.DataFrame:
    return published("spectrum", "geometry").query("form == 'raw'")


def pc_removal() -> pd.DataFrame:
    return published("contrasts", "replicate").query(f"first == 'sum-pc' and second == 'sum' and {_FOUR_TASKS}")


def further_removals() -> pd.DataFrame:
    return brief(published("contrasts", "geometry").query("preset == 'paper'"), "contrast", "benchmark")


def replication() -> pd.DataFrame:
    return _by_set_up(published("scores", "replicate").query(f"view in ['target', 'sum'] and {_PAPERS_TASKS}"))


def strict_accuracies() -> pd.DataFrame:
    """With the items that hold an unknown word counted wrong."""
    return (
        replication().sort_index().pivot_table("unknown_wrong", ["preset", "corpus"], ["benchmark", "view"], sort=False)
    )


def baselines() -> pd.DataFrame:
    return published("scores", "baselines").query(_FOUR_TASKS)


def baseline_scores() -> pd.DataFrame:
    shown = "view in ['target', 'sum', 'spacy-en', 'BERT last layer']"
    return brief(published("scores", "baselines").query(shown), "benchmark", "view")


def bert_layers_added() -> pd.DataFrame:
    added = published("contrasts", "baselines").query("first == 'BERT both' and second == 'BERT embeddings'")
    return brief(added, "benchmark", "contrast")


def downstream_scores() -> pd.DataFrame:
    search = published("scores", "downstream").query("benchmark == 'cranfield'")
    return brief(pd.concat([search, published("weighting", "downstream")]), "view", "benchmark")


def downstream_contrasts() -> pd.DataFrame:
    uses = published("contrasts", "downstream").query("benchmark in ['cranfield', 'stsb']")
    return brief(uses, "contrast", "benchmark")


def gains() -> pd.DataFrame:
    return _by_set_up(published("contrasts", "replicate").query(f"{_GAINS} and {_FOUR_TASKS}"))


def controls() -> pd.DataFrame:
    largest = published("contrasts", "replicate").query(f"{_LARGEST} and {_FOUR_TASKS} and preset == 'paper'")
    return brief(largest.query("second == 'target'"), "contrast", "benchmark")


def second_opinions() -> pd.DataFrame:
    """The gains again, with other trainers and other analogies."""
    checks = published("contrasts", "gensim", "fasttext", "bats").query(_GAINS)
    runs = (checks["stage"] + " " + checks["preset"].fillna("")).str.strip()
    return brief(checks.assign(run=runs), ["run", "benchmark"], "contrast")


def gains_by_setting() -> pd.DataFrame:
    swept = published("contrasts", "sweep", "windows", "counts").query(f"{_GAINS} and benchmark != 'u2+u4'")
    settings = [
        " ".join(f"{name} = {value}" for name, value in row.dropna().items()).removesuffix(".0")
        for _, row in swept[_SWEPT].iterrows()
    ]
    return swept.assign(setting=settings)


def gains_by_size() -> pd.DataFrame:
    return published("contrasts", "sizes").query(_GAINS).rename(columns={"max_tokens": "tokens"})


def gains_by_frequency() -> pd.DataFrame:
    return published("frequency", "replicate").query("corpus == 'wikipedia'")


def _development_means() -> pd.Series:
    mixes = published("scores", "mix").query("view.str.startswith('mix') and benchmark.str.endswith('-dev')")
    return mixes.groupby(["preset", "view"], sort=False)["score"].mean()


def mixes_in_development() -> pd.DataFrame:
    return _development_means().unstack(sort=False)


def mixes_on_test() -> pd.DataFrame:
    """For each preset, the sum and the mix that did best in development."""
    tested = published("contrasts", "mix").query("second == 'target' and not benchmark.str.endswith('-dev')")
    picked = set(_development_means().groupby("preset").idxmax())
    is_shown = [view == "sum" or (preset, view) in picked for preset, view in tested[["preset", "first"]].to_numpy()]
    return brief(tested[is_shown], ["preset", "contrast"], "benchmark")


def recipe_candidates() -> pd.DataFrame:
    settings = ["window", "sample", "learning_rate", "epochs"]
    return published("scores", "search").pivot_table("score", settings, "view", sort=False).rename(index=str)


def recipe_scores() -> pd.DataFrame:
    final = published("scores", "recommended", "recommended-all").query("view != 'other sum'")
    tokens = final["stage"].map({"recommended": "17M", "recommended-all": "67M"})
    return brief(final.assign(tokens=tokens), ["tokens", "view"], "benchmark")


def recipe_over_gensim() -> pd.DataFrame:
    return published("contrasts", "recommended").query("second == 'other target'")


def recipe_share_of_time() -> float:
    theirs, ours = published("recommended", "speed")["training"]
    return float(ours / theirs)


def recipe_contrasts() -> pd.DataFrame:
    both = published("contrasts", "recommended", "recommended-all")
    own = both.query("first.str.startswith('sum') and not second.str.startswith('other')")
    return brief(own, ["stage", "contrast"], "benchmark")
