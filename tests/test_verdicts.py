import pandas as pd
import pytest

from wordplus.scoring.verdicts import in_favour, judge_cells, judge_claims, verdict


def cells(*rows):
    return pd.DataFrame(rows, columns=["difference", "error", "expect"]).assign(df=1e9, n=99, total=99, seeds=1)


@pytest.mark.parametrize(
    ("difference", "error", "expect", "status"),
    [
        (0.05, 0.01, "gain", "supports"),
        (0.05, 0.04, "gain", "unclear"),
        (0.004, 0.001, "gain", "contradicts"),  # real, but too small to matter
        (-0.05, 0.01, "gain", "contradicts"),
        (-0.05, 0.01, "loss", "supports"),
        (0.0, 0.002, "no gain", "supports"),
        (-0.05, 0.01, "no loss", "contradicts"),
    ],
)
def test_a_cells_status(difference, error, expect, status):
    assert judge_cells(cells((difference, error, expect)), 0.01)["status"].item() == status


def test_more_cells_need_more_evidence():
    judged = judge_cells(cells(*[(0.022, 0.01, "gain")] * 5), 0.01)
    assert set(judged["status"]) == {"unclear"}
    assert judged["low"][0] == pytest.approx(0.022 - 2.576 * 0.01, abs=1e-5)


def test_a_handful_of_items_decides_nothing():
    assert judge_cells(cells((0, 0, "gain")).assign(n=10), 0.01)["status"].item() == "unclear"


def test_many_questions_from_few_pairs_decide_nothing():
    assert judge_cells(cells((-0.5, 0.01, "gain")).assign(n=999, groups=5), 0.01)["status"].item() == "unclear"


def test_a_widened_interval_stays_possible():
    judged = judge_cells(cells((0.1, 0.3, "gain")).assign(df=1, bound=1), 0.01)
    assert judged[["low", "high"]].to_numpy().tolist() == [[-1, 1]]


def test_verdicts():
    words = {"s": "supports", "c": "contradicts", "u": "unclear"}
    expected = {"": "not testable here", "ssu": "holds", "su": "inconclusive", "ccu": "fails", "sssc": "depends"}
    assert {key: verdict([words[letter] for letter in key]) for key in expected} == expected


def test_a_claim_takes_only_its_own_rows():
    rows = cells((0.05, 0.001, ""), (-0.05, 0.001, "")).assign(
        benchmark="google-raw", corpus="news", contrast="sum − target", low=0, high=0
    )
    claims = judge_claims(rows.assign(stage=["trial", "settings"]))[0].set_index("claim")["verdict"]
    assert claims["1"] == "holds" and set(claims.drop("1")) == {"not testable here"}


def test_a_predicted_loss_is_turned_round_so_that_a_plus_favours_the_claim():
    judged = judge_cells(cells((0.05, 0.01, "gain"), (-0.05, 0.01, "loss")), 0.01).set_axis([0, 0])
    shown = in_favour(judged.assign(first="a", second="b", contrast="a − b"))
    assert shown["contrast"].tolist() == ["a − b", "b − a"]
    assert shown["difference"].tolist() == [0.05, 0.05]
    assert shown["low"].tolist() == [judged["low"].iloc[0]] * 2


def fasttext_verdict(*rows):
    table = pd.DataFrame(rows, columns=["stage", "benchmark", "contrast", "difference"])
    judged = judge_claims(table.assign(error=0.001, df=1e9, n=99, total=99, seeds=1, low=0, high=0))[0]
    return judged.set_index("claim").loc["8a", ["verdict", "for/against/unclear"]].tolist()


def test_every_stand_in_counts_until_the_real_thing_is_there():
    stand_ins = [
        ("rivals", "google-raw", "sum − fastText", 0.1),
        ("rivals", "google", "sum − fastText", -0.1),
        ("rivals", "google-raw", "sum − target", 0.1),  # not the paper's contrast
    ]
    assert fasttext_verdict(*stand_ins) == ["depends", "1/1/0"]
    real = ("rivals", "google-raw", "sum − published fasttext", -0.1)
    assert fasttext_verdict(*stand_ins, real) == [
        "fails",
        "0/1/0",
    ]
