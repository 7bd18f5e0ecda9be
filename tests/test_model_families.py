import json

import numpy as np
import pytest
import tiny_models
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForSequenceClassification, T5EncoderModel

import wordplus as wp
from wordplus.contextual import checkpoints
from wordplus.contextual.contexts import parse
from wordplus.contextual.systems import catalogue, named_models

MARKED = "the <strong>tiger</strong> and the <strong>otters</strong> swam"


def plain_states(network, inputs):
    with torch.no_grad():
        return torch.cat(network(**inputs, output_hidden_states=True).hidden_states).numpy()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("family", tiny_models.FAMILIES)
def test_layers_equal_the_encoders_hidden_states(tmp_path, family):
    network, tokenizer = tiny_models.save(tmp_path, family)
    context = parse(MARKED)
    inputs = tokenizer(context.text, return_tensors="pt")
    states = plain_states(network.get_encoder() if family in ("bart", "t5") else network, inputs)
    own = [sorted({inputs.char_to_token(k) for k in range(*span)}) for span in context.spans]
    expected = np.stack([states[:, found].mean(axis=1) for found in own], axis=1)
    encoder = wp.Transformer(tmp_path, precision="float32")
    for depth in range(4):
        found = encoder.by_layer([MARKED, f"to {MARKED}"], depth)[:, :2]
        np.testing.assert_allclose(found, expected[: depth + 1], atol=1e-4)
    assert np.isfinite(encoder.encode("the " * 600 + MARKED)).all()


def test_a_t5_that_was_saved_without_its_decoder(tmp_path):
    tiny_models.save(tmp_path / "whole", "t5")
    T5EncoderModel.from_pretrained(tmp_path / "whole").save_pretrained(tmp_path / "half")
    tiny_models.tokenizer().save_pretrained(tmp_path / "half")
    np.testing.assert_array_equal(*(wp.Transformer(tmp_path / name).encode(MARKED) for name in ("whole", "half")))


def test_a_model_that_shortens_its_input_is_refused(tmp_path):
    sizes = {"d_model": 16, "n_head": 2, "d_head": 8, "d_inner": 32, "block_sizes": [1, 1]}
    tiny_models.save(tmp_path, "funnel", sizes=sizes | {"architectures": ["FunnelModel"]})
    with pytest.raises(wp.InputError, match="one vector of the same size"):
        wp.Transformer(tmp_path, precision="float32").encode(MARKED)


@pytest.mark.parametrize(("kind", "piece"), [("bytes", "Ġtiger"), ("sentencepiece", "▁tiger")])
def test_a_word_alone_has_the_pieces_that_it_has_in_text(tmp_path, kind, piece):
    network, tokenizer = tiny_models.save(tmp_path, "roberta", kind)
    expected = plain_states(network, {"input_ids": torch.tensor([[0, tokenizer.convert_tokens_to_ids(piece), 2]])})
    found = wp.Transformer(tmp_path, precision="float32").lookup(["tiger"])
    np.testing.assert_allclose(found[0], expected[-1, 1], atol=1e-4)


def test_the_first_piece_is_never_a_bare_marker(tmp_path):
    network, tokenizer = tiny_models.save(tmp_path, "xlm-roberta", "sentencepiece")
    inputs = tokenizer("the otters", return_tensors="pt")
    assert inputs.tokens() == ["<s>", "▁the", "▁", "otter", "s", "</s>"]
    encoder = wp.Transformer(tmp_path, pooling="first", precision="float32")
    found = encoder.encode(["<strong>the</strong> <strong>otters</strong>"])
    np.testing.assert_allclose(found, plain_states(network, inputs)[-1, [1, 3]], atol=1e-4)


@pytest.mark.parametrize("family", ["t5", "deberta-v2", "bert", "roberta"])
def test_a_folder_without_a_tokeniser_is_refused(tmp_path, family):
    tiny_models.save(tmp_path, family)
    for path in [*tmp_path.glob("tokenizer*"), *tmp_path.glob("special*")]:
        path.unlink()
    with pytest.raises(wp.UnavailableError):
        wp.Transformer(tmp_path).encode(MARKED)


def test_weights_that_are_missing_or_damaged_are_refused(tmp_path):
    tiny_models.save(tmp_path)
    path = tmp_path / "model.safetensors"
    kept = {name: weights.clone() for name, weights in load_file(path).items() if "layer.2" not in name}
    path.unlink()
    save_file(kept, path, {"format": "pt"})
    with pytest.raises(wp.InputError, match="lacks 16 of the weights"):
        wp.Transformer(tmp_path).encode(MARKED)
    path.unlink()
    path.write_bytes(b"version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(wp.InputError, match="cannot read it"):
        wp.Transformer(tmp_path).encode(MARKED)


def add_settings(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


@pytest.mark.parametrize(
    ("settings", "pieces"),
    [({"tokenizer_class": "RobertaTokenizer"}, ["the", "bank"]), ({"do_lower_case": False}, ["<unk>", "bank"])],
)
def test_a_tokeniser_keeps_the_pieces_of_its_file_and_the_case_of_its_settings(tmp_path, settings, pieces):
    tiny_models.save(tmp_path, "roberta", "wordpiece")
    add_settings(tmp_path / "tokenizer_config.json", **settings)
    assert checkpoints.tokenizer(str(tmp_path)).tokenize("The bank") == pieces


@pytest.mark.parametrize("file", ["config.json", "tokenizer_config.json"])
def test_no_stock_class_runs_in_place_of_a_models_own_code(tmp_path, file):
    tiny_models.save(tmp_path)
    add_settings(tmp_path / file, auto_map={"AutoModel": "own.Model", "AutoTokenizer": [None, "own.Tokenizer"]})
    with pytest.raises(wp.UnavailableError, match=f"its {file} asks for the model's own code"):
        wp.Transformer(tmp_path).encode(MARKED)


@pytest.mark.parametrize(("layers", "cause"), [(4, "lacks 16 of the weights"), (2, "without 16 of its weights")])
@pytest.mark.parametrize("family", ["opt", "bert"])
def test_weights_for_another_number_of_layers_are_refused(tmp_path, family, layers, cause):
    tiny_models.save(tmp_path, family)
    add_settings(tmp_path / "config.json", num_hidden_layers=layers)
    with pytest.raises(wp.UnavailableError, match=cause):
        wp.Transformer(tmp_path).encode(MARKED)


def test_a_tasks_head_may_go_unused_but_no_weight_inside_the_network(tmp_path):
    tiny_models.save(tmp_path / "bare")
    AutoModelForSequenceClassification.from_pretrained(tmp_path / "bare").save_pretrained(tmp_path)
    tiny_models.tokenizer().save_pretrained(tmp_path)
    np.testing.assert_array_equal(*(wp.Transformer(one).encode(MARKED) for one in (tmp_path, tmp_path / "bare")))
    path = tmp_path / "model.safetensors"
    weights = {name: values.clone() for name, values in load_file(path).items()}
    weights["bert.encoder.layer.0.attention.self.distance_embedding.weight"] = torch.ones(9, 8)
    path.unlink()
    save_file(weights, path, {"format": "pt"})
    with pytest.raises(wp.UnavailableError, match="without 1 of its weights, such as .*distance_embedding"):
        wp.Transformer(tmp_path).encode(MARKED)


def test_a_folder_that_is_saved_again_is_read_again(tmp_path):
    tiny_models.save(tmp_path / "model", seed=1)
    before = wp.Transformer(tmp_path / "model").encode([MARKED] * 8)
    for name in ("model", "twin"):
        tiny_models.save(tmp_path / name, seed=2)
    after = wp.Transformer(tmp_path / "model").encode([MARKED] * 8)
    np.testing.assert_allclose(after[:2], wp.Transformer(tmp_path / "twin").encode(MARKED), atol=0.05)
    assert not np.allclose(before, after, atol=0.05)


def test_a_text_without_marks_is_explained(tmp_path):
    tiny_models.save(tmp_path)
    with pytest.raises(wp.InputError, match="<strong>word</strong>"):
        wp.Transformer(tmp_path).encode(["the tiger"])


def test_a_gpu_that_is_listed_but_unusable_gives_way_to_the_cpu(monkeypatch):
    def ones(*shape, device):
        raise RuntimeError("no kernel image is available")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones)
    monkeypatch.setattr(checkpoints, "_fault_of", checkpoints._fault_of.__wrapped__)
    with pytest.warns(UserWarning, match="no kernel image.*the CPU is used"):
        assert checkpoints.resolve_device(None) == "cpu"
    with pytest.raises(wp.InputError, match="device='cpu'"):
        wp.system("light", device="cuda")


@pytest.mark.parametrize(("name", "language"), [("baseline", "en"), ("pair", "fi"), ("justmasters", "en")])
def test_a_systems_device_reaches_its_transformers(monkeypatch, name, language):
    def report(*arguments, device, **options):
        raise LookupError(device)

    monkeypatch.setattr(catalogue, "Transformer", report)
    monkeypatch.setattr(named_models, "Transformer", report)
    with pytest.raises(LookupError, match="cpu:0"):
        wp.system(name, language, device="cpu:0").similarity(MARKED)


@pytest.mark.parametrize("family", tiny_models.FAMILIES)
def test_every_family_runs_in_bfloat16(tmp_path, family):
    tiny_models.save(tmp_path, family)
    text = "the <strong>tiger</strong> and the <strong>otter</strong>"
    rows = [wp.Transformer(tmp_path, precision=precision).encode(text) for precision in ("float32", "bfloat16")]
    assert wp.cosine(*rows).min() > 0.99
