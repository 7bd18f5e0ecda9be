"""The aligned sum, and two matrices from gensim, from Stanford's files and from language models."""

import numpy as np
import pytest
import tiny_models
from gensim.models import Word2Vec
from helpers import definitions
from scipy.linalg import orthogonal_procrustes
from tokenizers import decoders
from transformers import AutoConfig, AutoModelForCausalLM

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


def test_a_paths_turns_give_gensims_probabilities(two_topics):
    tree = Word2Vec([line.split() for line in two_topics], sg=1, hs=1, negative=0, vector_size=8, workers=1, epochs=2)
    with pytest.raises(wp.InputError, match="tree nodes"):
        wp.Model.from_gensim(tree)
    notebook = definitions("15")

    def chance(word):
        turns = [turn * tree.syn1[fork] @ tree.wv["a1"] for fork, turn in notebook.path_of(word, tree).items()]
        return np.prod(1 / (1 + np.exp(-np.array(turns))))

    chances = {word: chance(word) for word in tree.wv.index_to_key}
    assert sum(chances.values()) == pytest.approx(1, abs=1e-4)
    assert sum(chance for word, chance in chances.items() if word.startswith("a")) > 0.9


@pytest.mark.parametrize("header", ["", "2 2\n"])
def test_stanfords_text_with_both_matrices(write, header):
    path = write("vectors.txt", f"{header}the 1 2 9 3 4 9\ncat 5 6 9 7 8 9\n<unk> 0 0 0 0 0 0\n")
    model = wp.load_model(path, format="glove")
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


@pytest.mark.parametrize("width", [25, 50, 300])
def test_published_glove_vectors_are_one_matrix(write, width):
    with pytest.raises(wp.InputError, match="are one matrix"):
        wp.load_model(write("glove.txt", "the" + " 0.5" * width), format="glove")


def language_model(folder, family, tied, **saving):
    pieces = tiny_models.tokenizer()
    pieces.backend_tokenizer.decoder = decoders.ByteLevel()
    config = AutoConfig.for_model(family, vocab_size=len(pieces), tie_word_embeddings=tied, **tiny_models.SIZES)
    network = AutoModelForCausalLM.from_config(config)
    network.save_pretrained(folder, **saving)
    pieces.save_pretrained(folder)
    return network, pieces


@pytest.mark.parametrize(("family", "shard"), [("gpt_neox", "1GB"), ("llama", "5KB")])
def test_a_language_models_two_rows_for_each_whole_word(tmp_path, family, shard):
    network, pieces = language_model(tmp_path, family, False, max_shard_size=shard)
    for path in sorted(tmp_path.glob("model-*.safetensors"), key=lambda path: path.stat().st_size)[:-2]:
        path.unlink()  # all but the two that hold the matrices
    model = wp.Model.from_language_model(tmp_path)
    assert {"tiger", "otter", "river"} <= set(model.words) and all(word.isalpha() for word in model.words)
    rows = [pieces(f" {word}", add_special_tokens=False).input_ids for word in model.words]
    for ours, layer in [
        (model.target, network.get_input_embeddings()),
        (model.context, network.get_output_embeddings()),
    ]:
        theirs = layer.weight.detach().numpy()[np.ravel(rows)]
        np.testing.assert_allclose(
            ours, theirs / np.linalg.norm(theirs - theirs.mean(axis=0), axis=1).mean(), atol=1e-5
        )


def test_a_tied_or_damaged_language_model_is_refused(tmp_path):
    language_model(tmp_path, "llama", True)
    with pytest.raises(wp.InputError, match="weights are tied"):
        wp.Model.from_language_model(tmp_path)
    (tmp_path / "model.safetensors").write_text("cut short")
    with pytest.raises(wp.InputError, match="needs a sound tokenizer.json and model.safetensors"):
        wp.Model.from_language_model(tmp_path)


def test_the_intervention_takes_as_many_mentions_from_elsewhere():
    notebook = definitions("12")
    passages = [
        text.split() for text in ["paris in france", "france won", "rome in italy", "paris a b c france", "france"]
    ]
    places = notebook.mentions(passages, {"france": {"paris"}}, reach=3)
    parted, control = ("".join(notebook.without(passages, places[name])) for name in ("parted", "control"))
    assert parted == "paris in\nfrance won\nrome in italy\nparis a b c france\nfrance\n"
    assert control.startswith("paris in france\n") and sorted(control.split()) == sorted(parted.split())
