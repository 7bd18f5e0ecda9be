import pickle

import numpy as np
import pandas as pd
import pytest
from gensim.models import FastText
from gensim.models.fasttext import ft_ngram_hashes

import wordplus as wp
from wordplus.contextual.contexts import Context
from wordplus.contextual.encoders import StaticEncoder
from wordplus.scoring.benchmark_files import Benchmark
from wordplus.scoring.scoreboard import Scoreboard
from wordplus.showing.outputs import brief, effect
from wordplus.static import ngrams
from wordplus.static.model import VIEWS
from wordplus.static.trainers import kernel

SMALL = {"preset": "paper", "dim": 20, "sample": 0, "min_count": 1, "workers": 1, "subwords": True}
UNSEEN = "kalastajalle"


@pytest.fixture(scope="module")
def corpus():
    """Two topics, each with a stem of its own, and the same endings."""
    random, endings = np.random.default_rng(0), ["", "n", "t", "ssa", "sta", "lla", "lta", "na", "ksi", "kin"]
    stems = ["kalastaja", "metsäpolku"]
    return wp.Corpus.from_texts([" ".join(stems[i % 2] + e for e in random.choice(endings, 12)) for i in range(1500)])


@pytest.fixture(scope="module")
def model(corpus):
    return wp.train(corpus, **SMALL)


def from_ngrams(model, word):
    return model.ngrams[ft_ngram_hashes(word, 3, 6, len(model.ngrams))].mean(axis=0)


@pytest.mark.parametrize("buckets", [7, 2_000_000])
def test_hashes_equal_gensims(buckets):
    random, letters = np.random.default_rng(0), list("abz09<- äčžß語हिं😀")
    words = ["", "a", "ä", *("".join(random.choice(letters, random.integers(1, 15))) for _ in range(500))]
    rows, edges = ngrams.hashed(words, buckets)
    assert [part.tolist() for part in np.split(rows, edges[1:-1])] == [ft_ngram_hashes(w, 3, 6, buckets) for w in words]


def test_a_step_through_the_parts_is_the_gradient_of_the_loss():
    import torch

    random, width, rate = np.random.default_rng(0), 48, 0.1
    matrix = random.normal(0, 0.5, (3, 8, width)).astype(np.float32)
    table, context, _ = matrix
    t, c = (torch.tensor(third, requires_grad=True) for third in (table, context))
    own, rows = [1, 4, 6, 4], [3, 0, 1, 5, 6, 7]  # an n-gram may occur twice in a word
    scores = c[rows] @ t[own].mean(0)
    (-torch.nn.functional.logsigmoid(torch.tensor([1, -1, -1, -1, -1, -1]) * scores).sum()).backward()

    mean, original = 16 * width, 17 * width
    word = matrix.ravel(), width, np.array(own) * width, mean, original
    kernel.compose(*word)
    offsets, rates = tuple((8 + row) * width for row in rows), (np.float32(rate),) * 6
    kernel.step(matrix.ravel(), width, mean, offsets, rates, np.float32(1))
    kernel.hand_back(*word)
    # As in fastText, the parts' rate is multiplied by their number.
    np.testing.assert_allclose(table, (t - rate * len(own) * t.grad).detach(), atol=4e-4)
    np.testing.assert_allclose(context, (c - rate * c.grad).detach(), atol=1e-4)


def test_a_words_parts_are_its_own_row_and_its_ngrams():
    words = ["a", "kissa", "žaba"]
    rows, edges = ngrams.with_own_rows(words, 50)
    table = np.random.default_rng(0).random((53, 16), np.float32)
    means = table.copy()
    kernel.compose_all(means.ravel(), 16, rows, edges)
    for row, word in enumerate(words):
        own = [table[row], *table[3:][ft_ngram_hashes(word, 3, 6, 50)]]
        np.testing.assert_allclose(means[row], np.mean(own, axis=0), atol=1e-6)


@pytest.mark.parametrize("trainer", ["fast", "gensim"])
def test_an_unseen_form_lies_beside_its_stem(corpus, trainer):
    model = wp.train(corpus, trainer=trainer, **SMALL)
    same = np.equal.outer(*[[word[0] for word in model.words]] * 2)
    assert (model.target @ model.context.T)[same].mean() == pytest.approx(np.log(2 / 5), abs=0.2)  # PMI − log k
    for word in (UNSEEN, "metsäpolkuun"):
        assert {found[0] for found in model.neighbours(word).index} == {word[0]}


LISTED = ("kalastaja", "kalastajan")
# In each, the first item has listed words only, the second has an unseen one, and the third cannot be scored.
ITEMS = {
    "similarity": {"a": "kalastaja", "b": ["Metsäpolku", UNSEEN, "?"]},
    "sentences": {"a": "kalastaja", "b": ["Metsäpolku, kalastajan!", f"metsäpolku {UNSEEN}", "?"]},
    "choice": {
        "a": "kalastajat",
        "b": "metsäpolku",
        "choices": [(LISTED,), (("kalastaja", UNSEEN),), (("?", UNSEEN),)],
    },
    "relations": {
        "a": ["kalastaja", UNSEEN, UNSEEN],
        "b": ["metsäpolku", "metsäpolku", "?"],
        "choices": [(LISTED,)] * 3,
    },
}


def three_items(kind):
    items = pd.DataFrame(ITEMS[kind] | {"gold": [0, 1, 2], "group": [0, 1, 2], "category": "one"})
    return Benchmark("three", kind, "accuracy" if kind == "choice" else "Spearman", items)


@pytest.mark.parametrize("kind", ITEMS)
def test_a_result_counts_the_items_that_rest_on_unseen_words(model, kind):
    space, benchmark = model.view("sum"), three_items(kind)
    for result in (wp.evaluate(space, benchmark), wp.evaluate(space, benchmark, vocabulary=[*model.words, UNSEEN])):
        assert result.items["unseen"].tolist() == [False, True, False] and result.unseen == 1
        assert repr(result).endswith("n = 2 of 3, 1 with unseen words")
    listed_only = wp.evaluate(space, benchmark, restrict_vocab=20)
    assert listed_only.unseen == 0 and "unseen" not in repr(listed_only)


def test_comparisons_and_tables_count_unseen_words_on_either_side(model):
    benchmark = three_items("similarity")
    subwords = model.view("sum")
    plain = wp.Space([*model.words, UNSEEN], subwords.lookup([*model.words, UNSEEN]))
    assert repr(wp.compare(wp.evaluate(plain, benchmark), wp.evaluate(subwords, benchmark))).endswith("unseen words")
    board = Scoreboard([benchmark])
    for _ in range(2):
        board.add("plain", plain)
        board.add("subwords", subwords)
    scores, contrasts = board.tables([("plain", "subwords")])
    assert scores["unseen"].tolist() == [0, 1] and contrasts["unseen"].tolist() == [1]
    assert effect(contrasts.iloc[0].to_dict()).endswith("n = 2 of 3, 1 with unseen words")
    assert ["1 with unseen" in cell for cell in brief(scores, "view", "benchmark")["three"]] == [False, True]
    assert "unseen" not in brief(scores.drop(columns="unseen"), "view", "benchmark").to_string()
    # It has no vectors for unseen words, but takes no items from the others.
    board.add("context", model.view("context"))
    assert board.scores()[["n", "unseen"]].to_numpy().tolist() == [[2, 0], [2, 1], [1, 0]]


def test_gensims_subwords_are_its_fasttext(corpus):
    ours = wp.train(corpus, trainer="gensim", **SMALL)
    peer = FastText(list(corpus), sg=1, vector_size=20, window=2, epochs=3, sample=0, workers=1, bucket=200)
    for word in ("kalastaja", UNSEEN):
        np.testing.assert_allclose(ours.view("target")[word], peer.wv[word], atol=1e-5)


def test_words_that_share_most_of_their_ngrams_do_not_diverge():
    random = np.random.default_rng(0)
    lines = [[f"{'xy'[i % 2]}catalogueitemnumber{n}" for n in random.integers(0, 50, 40)] for i in range(400)]
    model = wp.train(wp.Corpus.from_texts(lines), **SMALL | {"window": 8, "learning_rate": 0.1})
    same = np.equal.outer(*[[word[0] for word in model.words]] * 2)
    assert (model.target @ model.context.T)[same].mean() == pytest.approx(np.log(2 / 5), abs=0.3)
    assert {word[0] for word in model.neighbours("xcatalogueitemnumber77").index} == {"x"}


def test_what_each_view_gives_an_unseen_word(model):
    t, c, target, context = from_ngrams(model, UNSEEN), model.context.mean(axis=0), model.target, model.context

    def without_first_component(vector, matrix):
        direction = np.linalg.svd(matrix)[2][0]
        return vector - direction * (direction @ vector)

    expected = {
        "target": t,
        "context": np.full(20, np.nan),
        "sum": t + c,
        "concat": np.hstack([t, c]),
        "centred target": t - target.mean(axis=0),
        "centred sum": t - target.mean(axis=0),
        "aligned sum": t - target.mean(axis=0),
        "difference": t - c,
        "centred concat": np.hstack([t - target.mean(axis=0), 0 * c]),
        "weighted concat": np.hstack([t - target.mean(axis=0), 0 * c]),
        "target-pc": without_first_component(t, target),
        "sum-pc": without_first_component(t + c, target + context),
        "normalised sum": t / np.linalg.norm(t) + (context / np.linalg.norm(context, axis=1)[:, None]).mean(axis=0),
    }
    plain = wp.Model(model.words, target, context, counts=model.counts)
    for name in VIEWS:
        space = pickle.loads(pickle.dumps(model.view(name)))
        np.testing.assert_array_equal(space.vectors, plain.view(name).vectors)
        found = space.lookup([UNSEEN, model.words[3], "?"])
        np.testing.assert_allclose(found, [expected[name], space.vectors[3], expected[name] * np.nan], atol=1e-4)
        np.testing.assert_array_equal(space.lookup(model.words), space.vectors)
    np.testing.assert_allclose(model.mix(0.5)[UNSEEN], t + c / 2, atol=1e-5)
    centred = without_first_component(t - target.mean(axis=0), target - target.mean(axis=0))
    np.testing.assert_allclose(model.view("target").remove_pcs(1, centre=True)[UNSEEN], centred, atol=1e-4)


def test_unseen_words_are_spelled_as_in_training(model):
    space = model.view("target")
    np.testing.assert_array_equal(space["METSA\u0308POLKUUN"], space["metsäpolkuun"])
    assert np.isnan(space.lookup(["", " ", "kalastaja-metsä", "kalastaja metsä"])).all()
    with pytest.raises(wp.InputError, match="not in the vocabulary"):
        space["?"]
    untrained = wp.Model(["a"], [[1]], [[1]], ngrams=np.zeros((5, 1)))
    assert np.isnan(untrained.view("sum").lookup(["b"])).all()


def test_a_models_neighbours_take_several_words(model):
    target, context = model.view("target"), model.view("context")
    query = sum(target[word] / np.linalg.norm(target[word]) for word in ("metsäpolku", UNSEEN))
    cosines = {word: float(wp.cosine(query, context[word])) for word in model.words if word != "metsäpolku"}
    assert model.neighbours(["metsäpolku", UNSEEN], 100, among="context").to_dict() == pytest.approx(cosines, abs=1e-5)
    with pytest.raises(wp.InputError, match="at least one word"):
        model.neighbours([])


def test_searches_and_exports_keep_to_the_word_list(model, tmp_path):
    space = model.view("sum")
    assert UNSEEN not in space and set(space.neighbours(UNSEEN, 100).index) == set(model.words)
    assert len(space.analogy("kalastaja", UNSEEN, "metsäpolku", 100)) == len(model.words) - 2
    space.save(tmp_path / "sum.vec")
    assert wp.load_vectors(tmp_path / "sum.vec").words == model.words
    assert np.isnan(space.with_vectors(2 * space.vectors).lookup([UNSEEN])).all()


def test_scoring_reaches_unseen_words_unless_the_list_is_cut(model, write):
    rows = [f"{word},kalastaja,{score}" for score, word in enumerate([*model.words[:5], UNSEEN])]
    pairs, space = wp.read_benchmark(write("pairs.csv", "\n".join(rows)), "similarity"), model.view("sum")
    assert wp.evaluate(space, pairs).n == 6
    assert wp.evaluate(space, pairs, restrict_vocab=len(space)).n == 5
    assert wp.evaluate(space, pairs, vocabulary=model.words).n == 5


def test_the_static_encoder_reads_unseen_forms(model):
    space, text = model.view("target"), f"{UNSEEN} kalastaja-metsäpolkuun"
    found = StaticEncoder(space).encode([Context(text, ((0, len(UNSEEN)), (len(UNSEEN) + 1, len(text))))])
    expected = [from_ngrams(model, UNSEEN), (space["kalastaja"] + from_ngrams(model, "metsäpolkuun")) / 2]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_the_table_survives_cutting_saving_and_the_cache(model, corpus, tmp_path):
    model.save(tmp_path / "whole")
    model.save(tmp_path / "half", half=True)
    assert wp.train_cached(corpus, **SMALL | {"subwords": False}).ngrams is None
    kept = [model.head(3), wp.load_model(tmp_path / "whole"), wp.train_cached(corpus, **SMALL)]
    for other, tolerance in [*((other, 0) for other in kept), (wp.load_model(tmp_path / "half"), 1e-2)]:
        np.testing.assert_allclose(other.view("target")[UNSEEN], model.view("target")[UNSEEN], atol=tolerance)
    cut = model.words[-1]
    np.testing.assert_allclose(model.head(3).view("target")[cut], from_ngrams(model, cut), atol=1e-6)


def test_an_interrupted_run_resumes_with_its_ngrams(model, corpus, monkeypatch):
    real, calls = kernel.train_block, []

    def interrupted_once(*arguments):
        calls.append(None)
        if len(calls) == 3:
            raise KeyboardInterrupt
        real(*arguments)

    monkeypatch.setattr(kernel, "train_block", interrupted_once)
    monkeypatch.setattr("wordplus.static.trainers.fast_trainer._CHECKPOINT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        wp.train(corpus, **SMALL)
    np.testing.assert_array_equal(wp.train(corpus, **SMALL).ngrams, model.ngrams)
    assert len(calls) == 4
