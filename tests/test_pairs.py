import numpy as np
import pandas as pd
import pytest
from scipy import stats

import wordplus as wp
from wordplus.storage import paths

MARKED = "<strong>Cats</strong> chase <strong>mice</strong>."


@pytest.mark.parametrize(("language", "size"), [("en", 340), ("hr", 112), ("sl", 111), ("fi", 24)])
def test_cosimlex_reads_as_a_plain_split_does(needs, language, size):
    needs("cosimlex")
    pairs, path = wp.read_pairs(f"cosimlex-{language}"), paths.raw("cosimlex", f"cosimlex_{language}.csv")
    plain = pd.read_csv(path, sep="\t", quoting=3, keep_default_na=False)
    assert len(pairs) == size
    assert pairs["sim2"].tolist() == pytest.approx(plain["sim2"].tolist())
    assert pairs["context1"].tolist() == plain["context1"].str.strip().str.normalize("NFC").tolist()
    (unscored,) = paths.raw("cosimlex").rglob(f"data_{language}.tsv")
    assert wp.read_pairs(unscored).equals(pairs.drop(columns=["sim1", "sim2"]))


def test_marks_are_optional_where_each_word_occurs_once(write):
    pairs = wp.read_pairs(
        write("a.csv", "word1;word2;context1;context2\ncats;mice;Cats chase mice.;Mice, cats, bobcats\n")
    )
    assert pairs.iloc[0].tolist()[2:] == [MARKED, "<strong>Mice</strong>, <strong>cats</strong>, bobcats"]
    with pytest.raises(wp.InputError, match="no gold"):
        wp.score_pairs(pd.DataFrame(), pairs)


@pytest.mark.parametrize(
    "bad", ["<strong>cats</strong> mice", MARKED + "<strong>x</strong>", "cats cats mice", "x" * 100_001], ids=len
)
def test_a_bad_context_names_its_row(write, bad):
    lines = ["word1\tword2\tcontext1\tcontext2", f"cats\tmice\t{MARKED}\t{MARKED}", f"cats\tmice\t{MARKED}\t{bad}"]
    with pytest.raises(wp.InputError, match="line 3: in context2"):
        wp.read_pairs(write("a.tsv", "\n".join(lines)))


def test_both_official_metrics_and_the_submission_files(tmp_path):
    pairs = wp.read_pairs("examples-en")
    x = pairs[["sim1", "sim2"]].to_numpy() + np.random.default_rng(0).normal(1, 3, (len(pairs), 2))
    predictions = pd.DataFrame({"sim_context1": x[:, 0], "sim_context2": x[:, 1], "change": x[:, 1] - x[:, 0]})
    scores, change, gold = wp.score_pairs(predictions, pairs), predictions["change"], pairs["sim2"] - pairs["sim1"]
    pooled = x.ravel(), pairs[["sim1", "sim2"]].to_numpy().ravel()
    assert scores["subtask1"].score == pytest.approx(change @ gold / np.sqrt((change @ change) * (gold @ gold)))
    assert scores["subtask2"].score == pytest.approx(
        stats.hmean([stats.pearsonr(*pooled)[0], stats.spearmanr(*pooled)[0]])
    )
    assert scores["subtask2"].items["group"].nunique() == len(pairs)
    first, second = wp.write_submission(predictions, tmp_path, "en")
    assert (first.name, second.name) == ("results_subtask1_en.tsv", "results_subtask2_en.tsv")
    for folder, path in [("res1", first), ("res2", second)]:
        assert [(one.name, one.read_text()) for one in (tmp_path / folder).iterdir()] == [(path.name, path.read_text())]
    pd.testing.assert_frame_equal(pd.read_csv(second, sep="\t").join(pd.read_csv(first, sep="\t")), predictions)
