import gzip
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors, Word2Vec, fasttext

import wordplus as wp
from wordplus.storage import paths

AWKWARD = ["null", "nan", "<script>", "=1+1", "čaša", "😀", "1.5", '"', "#"]


def test_the_four_views():
    model = wp.Model(["a", "b"], [[1, 2], [3, 4]], [[10, 20], [30, 40]])
    expected = {"target": [3, 4], "context": [30, 40], "sum": [33, 44], "concat": [3, 4, 30, 40]}
    assert {view: model.view(view)["b"].tolist() for view in expected} == expected
    assert model.mix(0.5)["a"].tolist() == [6, 12]


@pytest.mark.parametrize(("k", "centre"), [(1, False), (3, False), (0, True), (2, True)])
def test_removing_components_equals_the_svd(k, centre):
    vectors = np.random.default_rng(k).normal(1, [3, 2.5, 2, 1, 1, 1], (200, 6)).astype(np.float32)
    space, shifted = wp.Space(map(str, range(200)), vectors.copy()), vectors - centre * vectors.mean(0)
    top = np.linalg.svd(shifted).Vh[:k]
    np.testing.assert_allclose(space.remove_pcs(k, centre).vectors, shifted - shifted @ top.T @ top, atol=1e-4)
    np.testing.assert_array_equal(space.vectors, vectors)


def test_neighbours_equal_gensims(mini):
    space = mini.view("sum")
    assert list(space.neighbours("yale").index) == [word for word, _ in space.to_gensim().most_similar("yale")]


def test_similarity_and_the_neighbours_of_several_words_equal_gensims(mini):
    space = mini.head(3000).view("sum")
    peer, words = space.to_gensim(), ["king", "river", "music"]
    assert space.similarity("King", "river") == pytest.approx(peer.similarity("king", "river"), abs=1e-6)
    assert space.neighbours(words).to_dict() == pytest.approx(dict(peer.most_similar(words)), abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_an_analogy_has_the_answer_that_is_scored(write, seed):
    random, words = np.random.default_rng(seed), ["boy", "girl", "he", "she", "it", "they"]
    space = wp.Space(random.permutation([*words, *map(str.title, words)]).tolist(), random.normal(size=(12, 5)))
    questions = sorted({tuple(random.permutation(words)[:4].tolist()) for _ in range(30)})
    benchmark = wp.read_benchmark(write("a.txt", "".join(" ".join(one) + "\n" for one in questions)), "analogy")
    scored = wp.evaluate(space, benchmark).items["answer"].tolist()
    assert [space.analogy(*one[:3]).index[0] for one in questions] == scored


@pytest.mark.parametrize(
    "call",
    [
        lambda space: space.neighbours([]),
        lambda space: space.neighbours("a", "b"),
        lambda space: space.neighbours("a", -1),
        lambda space: space.neighbours(["a", "z"]),
        lambda space: space.nearest("a"),
        lambda space: space.similarity(["a"], "b"),
        lambda space: space[None],
    ],
)
def test_a_wrong_argument_is_explained(call):
    with pytest.raises(wp.InputError):
        call(wp.Space(["a", "b"], np.eye(2)))


def test_a_lone_string_is_one_word_and_never_its_letters(write):
    words, vectors = ["c", "a", "t", "cat"], [[1, 0], [2, 0], [3, 0], [4, 5]]
    subwords = wp.Model(words, vectors, vectors, ngrams=[[7, 8]]).view("target")
    for space in (wp.Space(words, vectors), subwords):
        assert space.lookup("cat").tolist() == space.subset("cat").vectors.tolist() == [[4, 5]]
        assert space.embed("a cat").tolist() == [[6, 5]]
        assert wp.evaluate(space, f"similarity:{write('a.csv', 'c,a,1')}", vocabulary="cat").n == 0
    assert subwords.lookup("act").tolist() == [[7, 8]]
    assert wp.Space("cat", [[4, 5]]).words == ["cat"]
    with pytest.raises(wp.InputError):
        wp.Space("cat", np.eye(3))


def test_saving_into_the_working_folder_keeps_it(mini, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mini.head(3).save(".")
    mini.head(5).save(".")
    assert Path.cwd() == tmp_path and wp.load_model(".").words == mini.words[:5]


def test_an_unknown_word_gets_suggestions(mini):
    with pytest.raises(wp.InputError, match="Did you mean 'guitar'"):
        mini.view("sum")["guitarr"]


@pytest.mark.parametrize("seed", range(5))
def test_models_and_vectors_survive_a_round_trip(tmp_path, seed):
    random = np.random.default_rng(seed)
    words, dim = random.permutation(AWKWARD).tolist(), int(random.integers(1, 40))
    model = wp.Model(words, *random.normal(size=(2, len(words), dim)), tokenizer=wp.Tokenizer("whitespace", False))
    model.save(tmp_path / "model")
    loaded = wp.load_model(tmp_path / "model")
    assert (loaded.words, loaded.tokenizer, type(loaded.target)) == (words, model.tokenizer, np.memmap)
    np.testing.assert_array_equal(loaded.view("concat").vectors, model.view("concat").vectors)
    for name in ("a.vec", "a.bin", "a.vec.gz"):
        model.view("sum").save(tmp_path / name)
        ours, theirs = (
            wp.load_vectors(tmp_path / name),
            KeyedVectors.load_word2vec_format(tmp_path / name, binary="bin" in name),
        )
        assert ours.words == theirs.index_to_key == words
        np.testing.assert_array_equal(ours.vectors, model.view("sum").vectors)
        np.testing.assert_array_equal(theirs.vectors, ours.vectors)


def test_a_model_of_format_1_opens(tmp_path):
    """Written out by hand, so that it fails if the format changes without a migration."""
    description = {"format": 1, "tokenizer": {"split": "words", "lowercase": True}, "recipe": {"dim": 1}}
    (tmp_path / "model.json").write_text(json.dumps(description))
    (tmp_path / "words.json").write_text('["a", "b"]')
    np.save(tmp_path / "target.npy", np.array([[1], [2]], np.float16))
    np.save(tmp_path / "context.npy", np.array([[3], [4]], np.float16))
    assert wp.load_model(tmp_path).view("sum")["b"] == 6
    (tmp_path / "model.json").write_text(json.dumps(description | {"format": 3}))
    with pytest.raises(wp.InputError, match="newer wordplus"):
        wp.load_model(tmp_path)


def test_saving_never_replaces_other_files(write, mini):
    thesis = write("work/thesis.tex", "mine")
    with pytest.raises(wp.InputError, match="something other than a model"):
        mini.save(thesis.parent)
    assert thesis.read_text() == "mine"


def test_exports_load_in_spacy_and_the_projector(tmp_path, mini):
    import spacy

    space = mini.head(50).view("sum")
    space.save(tmp_path / "a.vec")
    subprocess.run(
        [sys.executable, "-m", "spacy", "init", "vectors", "en", tmp_path / "a.vec", tmp_path / "nlp"], check=True
    )
    np.testing.assert_allclose(spacy.load(tmp_path / "nlp").vocab["the"].vector, space["the"])
    space.save(tmp_path / "a.tsv")
    np.testing.assert_allclose(np.loadtxt(tmp_path / "a.tsv", delimiter="\t"), space.vectors)
    assert (tmp_path / "a.metadata.tsv").read_text().splitlines() == space.words


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("test_glove.txt", {"no_header": True}),
        ("euclidean_vectors.bin", {"binary": True}),
        ("crime-and-punishment.vec", {}),
    ],
)
def test_real_vector_files_read_as_in_gensim(name, options):
    ours, theirs = (
        wp.load_vectors(paths.gensim_data(name)),
        KeyedVectors.load_word2vec_format(paths.gensim_data(name), **options),
    )
    assert ours.words == theirs.index_to_key
    np.testing.assert_array_equal(ours.vectors, theirs.vectors)
    assert wp.load_vectors(paths.gensim_data(name), limit=3).words == ours.words[:3]


def test_trailing_spaces_and_repeated_words(write):
    with pytest.warns(UserWarning, match="1 repeated"):
        space = wp.load_vectors(write("a.vec", "\ufeff3 2\r\na 1 2 \r\nb 3 4 \r\na 5 6 \r\n"))
    assert (space.words, space.vectors.tolist()) == (["a", "b"], [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("3 2\na 1 2\nb 3 4\n", "cut short"),
        ("a 1 2\nb 3\n", "line 2"),
        ("a 1 2\nb nan 1\n", "line 2"),
        ("1000000000000 300\n", "over the limit"),
        (b"2 2\na " + np.float32([1, 2]).tobytes() + b"b \0\0", "cut short"),
        ("", "no vectors"),
    ],
)
def test_damaged_vector_files_are_refused(write, content, message):
    with pytest.raises(wp.InputError, match=message):
        wp.load_vectors(write("a.vec", content))


def test_a_gensim_model_needs_consent_and_negative_sampling(tmp_path, two_topics):
    sentences, path = [line.split() for line in two_topics[:200]], str(tmp_path / "a.model")
    peer = Word2Vec(sentences, sg=1, vector_size=8)
    peer.save(path)
    with pytest.raises(wp.InputError, match="allow_pickle"):
        wp.load_model(path)
    summed = peer.wv["a1"] + peer.syn1neg[peer.wv.key_to_index["a1"]]
    np.testing.assert_array_equal(wp.load_model(path, allow_pickle=True).view("sum")["a1"], summed)
    Word2Vec(sentences, hs=1, negative=0, vector_size=8).save(path)
    with pytest.raises(wp.InputError, match="hierarchical softmax"):
        wp.load_model(path, allow_pickle=True)


def test_a_fasttext_model_needs_a_real_output_matrix(tmp_path, two_topics, write):
    peer, path = FastText([line.split() for line in two_topics[:200]], vector_size=8, bucket=100), tmp_path / "a.bin"
    fasttext.save_facebook_model(peer, str(path))
    whole, summed = path.read_bytes(), peer.wv["a1"] + peer.syn1neg[peer.wv.key_to_index["a1"]]
    for source in (path, write("a.bin.gz", gzip.compress(whole))):
        np.testing.assert_allclose(wp.load_model(source).view("sum")["a1"], summed, atol=1e-6)
    hierarchical = whole[:32] + (1).to_bytes(4, "little") + whole[36:]  # the header's `loss`
    zeroed = whole[: -peer.syn1neg.nbytes] + bytes(peer.syn1neg.nbytes)
    for content, message in [(hierarchical, "hierarchical softmax"), (zeroed, "all zero"), (whole[:-50], "cut short")]:
        with pytest.raises(wp.InputError, match=message):
            wp.load_model(write("bad.bin", content))


@pytest.mark.parametrize("size", [1, 7, 5000, 40_000])
def test_the_highest_scores_are_those_of_a_full_stable_sort(size):
    from wordplus.static.space import highest

    random = np.random.default_rng(size)
    for scores in (random.normal(size=size), random.integers(0, 9, size).astype(float)):
        for k in (0, 1, 10, size + 1):
            assert highest(scores, k).tolist() == np.argsort(-scores, kind="stable")[:k].tolist()


def test_a_models_neighbours_follow_a_matrix_that_was_replaced():
    model = wp.Model(["a", "b", "c"], [[1, 0], [1, 1], [0, 1]], np.ones((3, 2)))
    assert model.neighbours("a", 1).index[0] == "b"
    model.target = np.float32([[1, 0], [0, 1], [1, 1]])
    assert model.neighbours("a", 1).index[0] == "c"
