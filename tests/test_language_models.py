"""A language model's two rows for each whole word, on tiny models of each family of tokenisers."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from tiny_models import language_model
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from transformers import PreTrainedTokenizerFast

import wordplus as wp

WORDS = ["the", "tiger", "पानी", "café", "вода", "น้ำ"]


def tokeniser(family):
    """Trained until each of the words is one piece."""
    core, options = Tokenizer(models.BPE()), {}
    if family in ("bytes", "bytes without a decoder"):
        core.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.Split(" ", "merged_with_next"), pre_tokenizers.ByteLevel(False, use_regex=False)]
        )
        core.decoder = decoders.ByteLevel() if family == "bytes" else None
    elif family == "suffix":
        core.pre_tokenizer, options = pre_tokenizers.WhitespaceSplit(), {"end_of_word_suffix": "</w>"}
    elif family == "wordpiece":
        core = Tokenizer(models.WordPiece({word: k for k, word in enumerate(["?", "##s", *WORDS])}, unk_token="?"))
        core.pre_tokenizer, core.decoder = pre_tokenizers.BertPreTokenizer(), decoders.WordPiece()
        return core
    else:
        core.pre_tokenizer, core.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    if family == "unigram":
        core.model = models.Unigram([("?", 0), ("ger", -1), *((f"▁{word}", -1) for word in WORDS)], unk_id=0)
        return core
    core.train_from_iterator([" ".join(WORDS * 2)], trainers.BpeTrainer(show_progress=False, **options))
    if family == "llama 2":
        core.pre_tokenizer = None
        core.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
        core.decoder = decoders.Sequence([decoders.Replace("▁", " "), decoders.Fuse(), decoders.Strip(" ", 1, 0)])
    return core


def assert_rows_are_the_networks(model, network, pieces):
    rows = [pieces(f"the {word}", add_special_tokens=False).input_ids[-1] for word in model.words]
    layers = network.get_input_embeddings(), network.get_output_embeddings()
    for ours, layer in zip([model.target, model.context], layers, strict=True):
        theirs = layer.weight.detach().numpy()[rows]
        np.testing.assert_allclose(ours, theirs / np.linalg.norm(theirs - theirs.mean(0), axis=1).mean(), atol=1e-5)


@pytest.mark.parametrize(
    "family", ["bytes", "bytes without a decoder", "metaspace", "llama 2", "unigram", "wordpiece", "suffix"]
)
def test_whole_words_are_found_in_any_script_and_under_any_settings(tmp_path, family):
    core = tokeniser(family)
    network, pieces = language_model(tmp_path, pieces=PreTrainedTokenizerFast(tokenizer_object=core))
    core.enable_padding(length=9)
    core.enable_truncation(1)
    if isinstance(core.model, models.BPE):
        core.model.dropout = 0.9
    core.save(str(tmp_path / "tokenizer.json"))
    model = wp.Model.from_language_model(tmp_path)
    assert set(WORDS) <= set(model.words)
    assert "ger" not in model.words or family == "suffix"  # where the end of a word is the same piece as a word
    assert_rows_are_the_networks(model, network, pieces)


@pytest.mark.parametrize(
    ("family", "shard"), [("gpt_neox", "1GB"), ("llama", "5KB"), ("rwkv", "1GB"), ("mamba", "1GB")]
)
def test_each_family_of_networks_gives_its_two_matrices(tmp_path, family, shard):
    network, pieces = language_model(tmp_path, family, shard=shard)
    for path in sorted(tmp_path.glob("model-*.safetensors"), key=lambda path: path.stat().st_size)[:-2]:
        path.unlink()  # all but the two that hold the matrices
    model = wp.Model.from_language_model(tmp_path)
    assert {"tiger", "otter", "river"} <= set(model.words)
    assert_rows_are_the_networks(model, network, pieces)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda key, value: (key, value.view(torch.uint32)), "quantised, as U32"),
        (lambda key, value: (key, value.to(torch.float8_e4m3fn)), "quantised, as F8"),
        (lambda key, value: (key, torch.ones_like(value)), "weights are tied"),
        (lambda key, value: (key.replace("lm_head", "other"), value), "no output matrix was found. It has no head"),
        (lambda key, value: (key.replace("embed_tokens", "other"), value), "input matrix has none of the names"),
    ],
)
def test_other_weights_are_refused_with_the_true_cause(tmp_path, change, said):
    language_model(tmp_path)
    path = tmp_path / "model.safetensors"
    save_file(dict(change(key, value.clone()) for key, value in load_file(path).items()), path)
    with pytest.raises(wp.InputError, match=said):
        wp.Model.from_language_model(tmp_path)


def test_damaged_weights_are_refused(tmp_path):
    language_model(tmp_path)
    (tmp_path / "model.safetensors").write_text("cut short")
    with pytest.raises(wp.InputError, match="needs a sound tokenizer.json and model.safetensors"):
        wp.Model.from_language_model(tmp_path)
