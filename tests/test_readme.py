"""The README's tables say what the published ones do."""

import re
import subprocess
from pathlib import Path

import pytest

from wordplus.notebook import judge_claims, published
from wordplus.running import plans
from wordplus.storage import files, paths

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text("utf-8")
ROWS = [[cell.strip() for cell in line.strip("|").split("|")] for line in README.splitlines() if line.startswith("| ")]
CELLS = {label: rest for label, *rest in ROWS}
CLAIMS = {
    "1": "The sum wins on Google analogies",
    "2": "On SAT questions it helps with large, noisy corpora",
    "3": "It always helps on sentences",
    "5": "Removing the first component helps the sum on analogies",
    "6": "Its terms are typical and topical",
    "7a": "Window 2 beats wider windows",
    "8a": "It beats fastText on analogies",
    "8b": "It nearly matches GloVe",
}


def short(number, digits=3):
    return f"{number:.{digits}f}".removeprefix("0")


def with_interval(row):
    return f"{short(row.score)} [{short(row.low, 2)}, {short(row.high, 2)}]"


def test_its_verdicts_and_their_stars():
    claims, _ = judge_claims(published("contrasts"))
    for claim, row in claims.set_index("claim").loc[list(CLAIMS)].iterrows():
        assert CELLS[CLAIMS[claim]][0] == row["verdict"] + ("*" if row["stand-in"] else "")


@pytest.mark.parametrize(
    ("name", "language"), [("English", "en"), ("Croatian", "hr"), ("Slovenian", "sl"), ("Finnish", "fi")]
)
def test_its_cosimlex_scores(name, language):
    rows = published("systems", "ensembles")
    by_system = dict(list(rows[rows["language"] == language].groupby("system")))
    pairs, baseline, _, rebuilt, pair = CELLS[name]
    assert pairs == str(by_system["pair"]["n"].iloc[0])
    assert baseline == " / ".join(map(short, by_system["baseline"]["score"]))
    assert pair == " / ".join(map(with_interval, by_system["pair"].itertuples()))
    is_rebuilt = by_system["justmasters"]["note"].isna().all()
    assert rebuilt == (" / ".join(map(short, by_system["justmasters"]["score"])) if is_rebuilt else "not run")


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("MCL-WiC, English", "mcl-wic-test"),
        ("MCL-WiC, French", "mcl-wic-fr-test"),
        ("MCL-WiC, Arabic", "mcl-wic-ar-test"),
        ("MCL-WiC, Chinese", "mcl-wic-zh-test"),
        ("WiC, English development part", "wic-dev"),
        ("AM2iCo, Finnish", "am2ico-test"),
        ("NorDiaChange, Norwegian", "nordiachange"),
    ],
)
def test_its_usage_scores(label, name):
    rows = published("usage-scores", "usages-english", "usages").set_index(["set", "system"]).loc[name]
    steps = [short(rows.loc[system, "score"]) for system in ("best layer", "best part")]
    assert (rows["n"] == rows["total"]).all()
    assert CELLS[label][:4] == [f"{rows.loc['usage', 'n']:,}", *steps, with_interval(rows.loc["usage"])]


def test_each_command_names_real_stages_with_their_seeds_and_minutes():
    commands = [row for row in ROWS if row[1].startswith("`make reproduce")]
    assert commands
    for _, command, seeds, _, minutes in commands:
        stages = re.fullmatch(r"`make reproduce ONLY=(\S+)`", command)[1]
        planned = subprocess.check_output(["make", "-n", "reproduce", f"ONLY={stages}"], cwd=ROOT, text=True)
        plan = re.search(r"wordplus run (\S+)", planned)[1]
        assert "wordplus check" in planned and "publish" not in planned
        assert plans.select(plans.load(plans.find_plan(plan)), [stages])
        folders = [paths.bundled("data", "results", stage) for stage in stages.split(",")]
        jobs = [job for folder in folders for job in files.read_json(folder / "manifest.json")["jobs"]]
        assert int(minutes) == round(sum(job["seconds"] for job in jobs) / 60), command
        used = {recipe["seed"] for job in jobs for recipe in job["notes"].get("trained", {}).values()}
        assert seeds == str(len(used) or "none"), command
