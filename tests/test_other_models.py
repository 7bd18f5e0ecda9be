"""The aligned sum, and two matrices from gensim and from Stanford's files."""

import gzip

import numpy as np
import pytest
from gensim.models import Doc2Vec, FastText, KeyedVectors, Word2Vec, fasttext
from gensim.models.doc2vec import TaggedDocument
from scipy.linalg import orthogonal_procrustes

import wordplus as wp

WORDS = [f"w{i}" for i in range(80)]


def test_aligning_undoes_any_turn_mirror_and_shift_of_the_context_rows():
    random = np.random.default_rng(0)
    target, noise = random.normal(size=(2, 80, 6))
    turn = np.linalg.qr(random.normal(size=(6, 6))).Q * [-1, 1, 1, 1, 1, 1]
    centred = target - target.mean(axis=0)
    np.testing.assert_allclose(
        wp.Model(WORDS, target, target @ turn + 3).view("aligned sum").vectors, 2 * centred, atol=1e-4
    )
    context = target + noise - (target + noise).mean(axis=0)
    expected = centred + context @ orthogonal_procrustes(context, centred)[0]
    np.testing.assert_allclose(wp.Model(WORDS, target, context @ turn).view("aligned sum").vectors, expected, atol=1e-4)


def test_an_unseen_words_aligned_sum_is_its_centred_target_vector_with_any_weights():
    model = wp.train(wp.Corpus("sample", max_tokens=20_000), dim=16)
    expected = model.view("target")["anarchistically"] - model.target.mean(axis=0)
    for space in (model.view("aligned sum"), model.weighted("aligned sum")):
        np.testing.assert_allclose(space["anarchistically"], expected, atol=1e-5)
    weight = model.sif_weights()[0]
    np.testing.assert_allclose(model.weighted("aligned sum")["the"], weight * model.view("aligned sum")["the"])


def test_a_live_cbow_model_is_copied(two_topics):
    peer = Word2Vec([line.split() for line in two_topics], vector_size=8, workers=1, epochs=1)
    model = wp.Model.from_gensim(peer)
    row = peer.wv.key_to_index["a3"]
    np.testing.assert_allclose(model.view("sum")["a3"], peer.wv["a3"] + peer.syn1neg[row])
    assert model.counts[model.words.index("a3")] == " ".join(two_topics).split().count("a3")
    assert not np.shares_memory(model.target, peer.wv.vectors)
    for wrong, cause in [(peer.wv, "not a KeyedVectors"), (Word2Vec(), "missing or all zero")]:
        with pytest.raises(wp.InputError, match=cause):
            wp.Model.from_gensim(wrong)


@pytest.mark.parametrize("header", ["", "2 2\n"])
def test_stanfords_text_with_both_matrices(write, header):
    path = write("vectors.txt", f"{header}the 1 2 9 3 4 9\ncat 5 6 9 7 8 9\n<unk> 0 0 0 0 0 0\n")
    model = wp.load_model(path, format="glove", dim=None if header else 2)
    assert (model.words, model.target.tolist(), model.context.tolist()) == (
        ["the", "cat"],
        [[1, 2], [5, 6]],
        [[3, 4], [7, 8]],
    )


def test_stanfords_binary_needs_its_own_vocabulary(write):
    path = write("vectors.bin", np.array([1, 2, 9, 5, 6, 9, 3, 4, 9, 7, 8, 9], "<f8").tobytes())
    with pytest.raises(wp.InputError, match="vocab.txt: no such file"):
        wp.load_model(path, format="glove")
    write("vocab.txt", "the 40\r\ncat 7\r\n")
    model = wp.load_model(path, format="glove")
    assert (model.view("sum")["cat"].tolist(), model.counts.tolist()) == ([12, 14], [40, 7])
    write("vocab.txt", "the 40\ncat 7\ndog 6\nyak 5\n")
    with pytest.raises(wp.InputError, match="not GloVe's two matrices"):
        wp.load_model(path, format="glove")


def test_its_binary_may_be_compressed(write):
    write("vocab.txt", "the 40\n")
    path = write("vectors.bin.gz", gzip.compress(np.array([1, 2, 9, 3, 4, 9], "<f8").tobytes()))
    assert wp.load_model(path, format="glove").view("sum")["the"].tolist() == [4, 6]


@pytest.mark.parametrize("width", [20, 25, 50, 80, 96, 300])
@pytest.mark.parametrize("has_header", [False, True])
def test_stanfords_default_text_is_one_matrix(write, width, has_header):
    row = " 0.5" * width + "\n"
    path = write("glove.txt", (f"2 {width}\n" if has_header else "") + f"the{row}cat{row}<unk>{row}")
    with pytest.raises(wp.InputError, match="one matrix"):
        wp.load_model(path, format="glove")
    assert wp.load_vectors(path).vectors.shape == (3, width)


@pytest.mark.parametrize("text", ["cat 0.1, 0.2, 0.3\ndog 0.3, 0.4, 0.5\n", "cat 0.1; 0.2\n", "cat,0.1, 0.2\n"])
def test_numbers_never_become_part_of_a_word(write, text):
    with pytest.raises(wp.InputError, match="line 1"):
        wp.load_vectors(write("vectors.txt", text))


def test_only_gensims_trained_words_are_read(two_topics, tmp_path):
    lines = [line.split() for line in two_topics[:100]]
    documents = [TaggedDocument(words, [number]) for number, words in enumerate(lines)]
    untrained, quantised = Word2Vec(vector_size=4), KeyedVectors(2, dtype=np.int8)
    untrained.build_vocab(lines)
    quantised.add_vectors(["cat"], [[1, 2]])
    path = str(tmp_path / "saved")
    for peer, said in [
        (Doc2Vec(documents, dm=0, vector_size=4), "not a Doc2Vec"),
        (untrained, "never trained"),
        (quantised, "KeyedVectors|int8"),
    ]:
        peer.save(path)
        with pytest.raises(wp.InputError, match=said):
            wp.Model.from_gensim(peer)
        for load in (wp.load_model, wp.load_vectors):
            with pytest.raises(wp.InputError, match=said):
                load(path, allow_pickle=True)
    trimmed = Word2Vec(lines, vector_size=4)
    del trimmed.syn1neg
    for peer in (trimmed, Doc2Vec(documents, dm=1, vector_size=4)):
        peer.save(path)
        np.testing.assert_array_equal(wp.load_vectors(path, allow_pickle=True).vectors, peer.wv.vectors)


def test_fasttexts_tree_is_refused_though_its_file_names_noise_words(two_topics, tmp_path):
    peer = FastText([line.split() for line in two_topics[:100]], hs=1, negative=5, vector_size=4, bucket=50)
    np.testing.assert_array_equal(wp.Model.from_gensim(peer).context[0], peer.syn1neg[0])  # gensim trained both
    fasttext.save_facebook_model(peer, str(tmp_path / "tree.bin"))
    with pytest.raises(wp.InputError, match="tree nodes"):
        wp.Model.from_gensim(fasttext.load_facebook_model(str(tmp_path / "tree.bin")))


def test_hierarchical_softmax_is_refused(two_topics):
    tree = Word2Vec([line.split() for line in two_topics], sg=1, hs=1, negative=0, vector_size=8, workers=1, epochs=2)
    with pytest.raises(wp.InputError, match="tree nodes"):
        wp.Model.from_gensim(tree)
