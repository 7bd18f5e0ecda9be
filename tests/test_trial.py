"""What makes the trial fair: the paper's analogy rule, the stand-ins, and the halves."""

import numpy as np
import pandas as pd
import pytest

from wordplus.experiments import views
from wordplus.scoring import verdicts
from wordplus.scoring.scoreboard import Scoreboard
from wordplus.showing.outputs import published
from wordplus.storage import paths


def test_the_papers_rule_scales_nothing_and_searches_every_word(mini):
    space = mini.head(4000).view("sum")
    board = Scoreboard(["google-raw", "google"], space.words[:1000])
    board.add("sum", space)
    raw, usual = (board.results[name]["sum"][0] for name in ("google-raw", "google"))
    unit = space.vectors / np.linalg.norm(space.vectors, axis=1, keepdims=True)
    asked = raw.items[raw.items["scored"]].sample(60, random_state=0)
    for a, b, c, answer in asked[["a", "b", "c", "answer"]].to_numpy():
        cosines = pd.Series(unit @ (space[c] + space[b] - space[a]), space.words)
        assert answer == cosines.drop(list({a.lower(), b.lower(), c.lower()})).idxmax()
    assert raw.n > 5 * usual.n


def test_the_halves_of_an_analogy_set_add_up(mini):
    board = Scoreboard(["google"], mini.words[:4000], parts=True)
    board.add("sum", mini.view("sum"))
    scores = board.scores().set_index("benchmark")
    assert scores["total"].to_dict() == {"google": 19544, "google semantic": 8869, "google syntactic": 10675}
    right = (scores["score"] * scores["n"]).round()
    assert right["google"] == right["google semantic"] + right["google syntactic"]


def test_a_users_sat_file_switches_its_rows_on_and_the_stand_in_off(empty_home, mini, capsys):
    assert not Scoreboard(["sat"]).benchmarks and "Not run: sat" in capsys.readouterr().out
    words = iter([word for word in mini.words[1000:2000] if word.isalpha()])
    questions = [
        ["a model-written test", *(f"{next(words)} {next(words)} n:n" for _ in range(6)), "b"] for _ in range(40)
    ]
    paths.raw("sat").mkdir(parents=True)
    (paths.raw("sat") / "SAT-package-V3.txt").write_text("\n\n".join(map("\n".join, questions)))
    own = views.compare_views([mini], ["sat"], ["context"]).contrasts.assign(stage="sat", corpus="news")
    stand_in = own.assign(benchmark="u2+u4", n=999)
    for rows, n, is_stand_in in [([stand_in], 999, True), ([stand_in, own], 40, False)]:
        claims, cells = verdicts.judge_claims(pd.concat(rows))
        assert cells.query("claim in ['2', '4']")["n"].tolist() == [n, n]
        assert bool(claims.set_index("claim").loc["2", "stand-in"]) == is_stand_in


@pytest.mark.parametrize("name", ["claims", "predictions", "alignment"])
def test_every_planned_cell_is_published(name):
    cells = verdicts.judge_claims(published("contrasts"), name)[1]
    planned = {one["claim"]: one["cells"] for one in verdicts.read_claims(name)}
    assert cells["claim"].value_counts().to_dict() == planned
