import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial import distance

import wordplus as wp
from wordplus.scoring import benchmarks
from wordplus.storage import paths


@pytest.mark.parametrize(
    ("name", "size", "categories"),
    [
        ("sts2012", 3108, 5),
        ("semeval2012", 3218, 79),
        ("semeval2012-dev", 427, 10),
        ("semeval2012-test", 2791, 69),
        ("scan", 451, 2),
        ("finnish-analogies", 1037, 7),
        ("croatian-analogies", 114_902, 23),
    ],
)
def test_sizes_are_the_published_ones(needs, name, size, categories):
    needs(name.removesuffix("-dev").removesuffix("-test"))
    items = benchmarks.load(name).items
    assert (len(items), items["category"].nunique()) == (size, categories)


def test_croatian_wordsim_keeps_its_decimal_commas(needs):
    needs("wordsim353-hr")
    path = paths.raw("wordsim353-hr", "wordsim353-hr.tsv")
    plain = pd.read_csv(path, sep="\t", header=None, usecols=[0, 1, 2], decimal=",")
    items = benchmarks.load("wordsim353-hr").items
    assert len(items) == 353
    assert items["gold"].tolist() == pytest.approx(plain[2].tolist())
    assert items["b"].tolist() == plain[1].str.strip().tolist()


def test_scan_asks_for_the_word_that_has_alternatives(needs):
    needs("scan")
    plain = pd.read_csv(paths.raw("scan", "SCAN_dataset.csv"), keep_default_na=False).map(str.strip)
    items = benchmarks.load("scan").items
    assert items[["a", "b", "c"]].to_numpy().tolist() == plain[["target", "targ_word", "source"]].to_numpy().tolist()
    answers = (plain["src_word"] + "," + plain["alternatives"]).str.rstrip(",").str.split(r"\s*,\s*")
    assert items["d"].str.split("/").tolist() == answers.tolist()


def test_sts2012_weights_each_set_by_its_size(needs, mini):
    needs("sts2012")
    result = wp.evaluate(mini.view("sum"), "sts2012")
    sizes = {"MSRpar": 750, "MSRvid": 750, "SMTeuroparl": 459, "OnWN": 750, "SMTnews": 399}
    assert result.items["category"].value_counts().to_dict() == sizes
    sets = [part for _, part in result.items[result.items["scored"]].groupby("category")]
    each = [stats.pearsonr(part["predicted"], part["gold"])[0] for part in sets]
    assert result.score == pytest.approx(np.average(each, weights=list(map(len, sets))), abs=1e-6)


def test_every_relation_has_all_its_paradigm_pairs(needs):
    needs("semeval2012")
    paradigms = benchmarks.load("semeval2012").items.groupby("category")["choices"].first()
    assert paradigms.map(len).between(3, 6).all()
    lines = paths.raw("semeval2012", "subcategories-paradigms.txt").read_text().strip().splitlines()
    assert paradigms.map(len).sum() == sum(line.split(",", 4)[4].count(":") for line in lines)


@pytest.mark.parametrize("normalise", [True, False])
def test_semeval2012_averages_spearman_over_relations(needs, mini, normalise):
    needs("semeval2012")
    space = mini.view("sum")

    def offset(pair):
        a, b = (space[word.lower()] for word in pair)
        return b / np.linalg.norm(b) - a / np.linalg.norm(a) if normalise else b - a

    def known(pair):
        return all(word.lower() in space for word in pair)

    each = []
    for _, part in benchmarks.load("semeval2012-dev").items.groupby("category"):
        paradigms = [offset(pair) for pair in part["choices"].iloc[0] if known(pair)]
        rated = [((a, b), gold) for a, b, gold in part[["a", "b", "gold"]].to_numpy() if known((a, b))]
        if paradigms:
            predicted = 1 - distance.cdist([offset(pair) for pair, _ in rated], paradigms, "cosine").mean(axis=1)
            each.append(stats.spearmanr(predicted, [gold for _, gold in rated])[0])
    result = wp.evaluate(space, "semeval2012-dev", normalise=normalise)
    assert result.score == pytest.approx(np.mean(each), abs=1e-4)
    assert result.interval[0] < result.score < result.interval[1]
