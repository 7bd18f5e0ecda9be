"""Downloads into an empty cache, from a hub on loopback."""

import hashlib
import json
import re
import shutil
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import tiny_models
import torch
from huggingface_hub import constants, file_download
from transformers import AutoModel, AutoTokenizer

import wordplus as wp
from wordplus.contextual import checkpoints, hub
from wordplus.contextual.systems import named_models
from wordplus.storage import provenance

NAME, OLD, NEW = "someone/tiny", "a" * 40, "b" * 40
MARKED = "the <strong>tiger</strong> and the <strong>otter</strong>"


class Handler(BaseHTTPRequestHandler):
    """Serves root/COMMIT/FILE as the one model."""

    def do_GET(self):
        self.server.requests.append(self.path)
        path = self.path.partition("?")[0].replace("/main", f"/{self.server.main}")
        route = re.search(f"{NAME}/(resolve|revision|tree)/([^/]+)/?(.*)", path)
        kind, commit, file = route.groups() if route else ("", "absent", "")
        place, status, body = self.server.root / commit / file, 200, b""
        code = ""
        if self.server.refusals:
            status, code = self.server.refusals.pop(0) or (200, "")
        if status != 200:
            pass
        elif not place.exists() or file in self.server.withheld:
            status = 404 if file not in self.server.withheld else 403
        elif file:
            body = place.read_bytes()
        else:
            sizes = {one.relative_to(place).as_posix(): one.stat().st_size for one in place.rglob("*.*")}
            tree = [{"type": "file", "path": name, "size": size, "oid": "0" * 40} for name, size in sizes.items()]
            about = {"id": NAME, "sha": commit, "siblings": [{"rfilename": name} for name in sizes]}
            body = json.dumps(tree if kind == "tree" else about).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", commit)
        self.send_header("X-Error-Code", code)
        self.send_header("Retry-After", self.server.retry_after)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_POST = do_GET

    def log_message(self, *arguments):
        pass


def restart():
    for remembered in (hub._snapshot, checkpoints._config, checkpoints._tokenizer, checkpoints._network):
        remembered.cache_clear()


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.root, running.main, running.requests, running.withheld = tmp_path / "served", NEW, [], set()
        running.refusals = []  # for each request in turn: nothing, or a status and the hub's code for it
        running.retry_after = "0"
        address = f"http://127.0.0.1:{running.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        for module in (constants, file_download):  # before version 1, the second keeps a copy
            monkeypatch.setattr(module, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
        resolve = socket.getaddrinfo

        def this_hub_only(host, port, *arguments, **options):
            if (host, port) != running.server_address:
                pytest.fail(f"A request was meant for {host}.")
            return resolve(host, port, *arguments, **options)

        monkeypatch.setattr(socket, "getaddrinfo", this_hub_only)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("WORDPLUS_OFFLINE", raising=False)
        monkeypatch.setenv(provenance.JOB_VARIABLE, str(tmp_path))
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        restart()
        yield running
        running.shutdown()


def vectors(model, **options):
    return wp.Transformer(model, precision="float32", **options).encode(MARKED)


@pytest.mark.parametrize(("family", "shard"), [("bert", "1GB"), ("t5", "1GB"), ("roberta", "30KB")])
def test_an_empty_cache_is_filled_and_then_needs_no_request(server, tmp_path, family, shard):
    tiny_models.save(server.root / NEW, family, max_shard_size=shard)
    (server.root / NEW / "onnx").mkdir()
    for unwanted in ("pytorch_model.bin", "tf_model.h5", "modeling_own.py", "onnx/spiece.model"):
        (server.root / NEW / unwanted).write_text("never fetched")
    np.testing.assert_array_equal(vectors(NAME), vectors(server.root / NEW))
    assert provenance.read_notes(tmp_path)["models"][NAME] == NEW
    assert not any(path.endswith((".bin", ".h5", ".py", ".model")) for path in server.requests)
    restart()
    server.requests.clear()
    np.testing.assert_array_equal(vectors(NAME), vectors(server.root / NEW))
    assert server.requests == []


def test_the_folder_loads_with_plain_transformers(server):
    network, tokenizer = tiny_models.save(server.root / NEW)
    wp.Transformer(NAME).lookup(["tiger"])
    folder = hub.with_config(NAME)
    assert AutoTokenizer.from_pretrained(folder)("the tiger").input_ids == tokenizer("the tiger").input_ids
    assert AutoModel.from_pretrained(folder).get_input_embeddings().weight.equal(network.get_input_embeddings().weight)


def test_a_pinned_or_named_revision_wins_over_the_newest(server, monkeypatch):
    tiny_models.save(server.root / OLD, seed=1)
    tiny_models.save(server.root / NEW, seed=2)
    np.testing.assert_array_equal(vectors(f"{NAME}@main"), vectors(server.root / NEW))
    monkeypatch.setitem(hub.PINNED, NAME, OLD)
    np.testing.assert_array_equal(vectors(NAME), vectors(server.root / OLD))


def test_every_model_behind_the_recipes_is_pinned():
    assert set(named_models.MODELS.values()) <= set(hub.PINNED)


def test_no_other_revision_stands_in_for_the_pinned_one(server, tmp_path, monkeypatch):
    tiny_models.save(server.root / NEW)
    cached = tmp_path / "cache" / "models--someone--tiny"
    shutil.copytree(server.root / NEW, cached / "snapshots" / NEW)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(NEW)
    monkeypatch.setitem(hub.PINNED, NAME, OLD)
    monkeypatch.setenv("WORDPLUS_OFFLINE", "1")
    with pytest.raises(wp.UnavailableError, match="not fully downloaded"):
        vectors(NAME)
    np.testing.assert_array_equal(vectors(f"{NAME}@main"), vectors(server.root / NEW))
    assert server.requests == []


@pytest.mark.parametrize("downloaded", [lambda name: None, checkpoints.config, checkpoints.tokenizer])
def test_offline_means_no_request(server, tmp_path, monkeypatch, downloaded):
    tiny_models.save(server.root / NEW, "t5")
    downloaded(NAME)
    server.requests.clear()
    monkeypatch.setenv("WORDPLUS_OFFLINE", "1")
    with pytest.raises(wp.UnavailableError, match="WORDPLUS_OFFLINE"):
        vectors(NAME)
    assert server.requests == []


def test_a_pickle_is_fetched_only_with_consent(server, monkeypatch):
    network, _ = tiny_models.save(server.root / NEW)
    expected = vectors(server.root / NEW)
    (server.root / NEW / "model.safetensors").unlink()
    torch.save(network.state_dict(), server.root / NEW / "pytorch_model.bin")
    with pytest.raises(wp.UnavailableError, match="allow_pickle"):
        vectors(NAME)
    assert not any(path.endswith(".bin") for path in server.requests)
    np.testing.assert_array_equal(vectors(NAME, allow_pickle=True), expected)
    server.requests.clear()
    restart()
    np.testing.assert_array_equal(vectors(NAME, allow_pickle=True), expected)
    assert server.requests == []
    with pytest.raises(wp.UnavailableError, match="allow_pickle"):
        vectors(NAME)


def test_safe_weights_are_preferred_even_with_consent(server):
    tiny_models.save(server.root / NEW, max_shard_size="60KB")
    (server.root / NEW / "pytorch_model.bin").write_text("never fetched")
    np.testing.assert_array_equal(vectors(NAME, allow_pickle=True), vectors(server.root / NEW))
    assert not any(path.endswith(".bin") for path in server.requests)


def test_a_tokeniser_without_tokenizer_json_comes_from_its_vocabulary(server):
    _, tokenizer = tiny_models.save(server.root / NEW, "roberta")
    for path in (server.root / NEW).glob("tokenizer*"):
        path.unlink()
    tokenizer.backend_tokenizer.model.save(str(server.root / NEW))
    assert checkpoints.tokenizer(NAME).tokenize("the tiger") == ["the", "Ġtiger"]
    (server.root / NEW / "merges.txt").unlink()
    with pytest.raises(wp.UnavailableError):
        checkpoints.tokenizer(str(server.root / NEW))


@pytest.mark.parametrize("file", ["tokenizer_config.json", "tokenizer.json", "model-00002-of-00002.safetensors"])
def test_an_interrupted_download_is_completed(server, file):
    tiny_models.save(server.root / NEW, max_shard_size="60KB")
    server.withheld = {file}
    with pytest.raises(wp.UnavailableError, match="download from Hugging Face failed"):
        vectors(NAME)
    server.withheld = set()
    np.testing.assert_array_equal(vectors(NAME), vectors(server.root / NEW))


def test_a_missing_folder_is_not_sought_on_the_hub(server, tmp_path):
    with pytest.raises(wp.UnavailableError, match="no such folder"):
        vectors(tmp_path / "absent")
    assert server.requests == []


@pytest.mark.parametrize(
    ("refusal", "said"),
    [
        ((401, "GatedRepo"), "it is gated.*hf auth login"),
        ((403, "GatedRepo"), "it is gated"),
        ((404, "RevisionNotFound"), "no revision 'main'"),
        ((401, ""), "no such folder, and no such model"),
        ((404, "RepoNotFound"), "no such folder, and no such model"),
    ],
)
def test_a_gated_or_mistyped_model_says_what_to_do(server, refusal, said):
    tiny_models.save(server.root / NEW)
    server.refusals = [None] * ("Gated" in refusal[1]) + [refusal] * 9  # a gated model's files are listed freely
    with pytest.raises(wp.UnavailableError, match=said):
        vectors(NAME)


def test_one_busy_answer_at_any_request_is_waited_out(server, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    tiny_models.save(server.root / NEW)
    hub.with_weights(NAME, False)
    for position in range(len(server.requests)):
        shutil.rmtree(tmp_path / "cache")
        restart()
        server.refusals = [None] * position + [(429, "")]
        assert (hub.with_weights(NAME, False) / "model.safetensors").is_file() and not server.refusals
    server.refusals = [(429, "")] * 99
    with pytest.raises(wp.UnavailableError, match="429"):
        hub.with_tokenizer(NAME)


def test_shards_are_fetched_by_the_names_in_their_index(server):
    tiny_models.save(server.root / NEW, max_shard_size="60KB")
    expected = vectors(server.root / NEW)
    index = server.root / NEW / "model.safetensors.index.json"
    index.write_text(index.read_text().replace("model-0", "part_0"))
    for shard in list((server.root / NEW).glob("model-0*")):
        shard.rename(shard.with_name(shard.name.replace("model-0", "part_0")))
    np.testing.assert_array_equal(vectors(NAME), expected)


def test_a_job_notes_the_precision_and_device_that_ran(server, tmp_path):
    tiny_models.save(server.root / NEW)
    encoder = wp.Transformer(NAME, precision="auto", device="cpu")
    ran = str(encoder.network().dtype).removeprefix("torch.")
    assert provenance.read_notes(tmp_path)["precision"] == {f"{NAME} in {ran}": "cpu"}


@pytest.mark.parametrize("answered", [0, 1, 2], ids=["the list", "a file's size", "its content"])
@pytest.mark.parametrize(("asked", "waits"), [("0", [2, 10, 60, 240]), ("250", [250, 250]), ("3600", [])])
def test_a_lasting_429_is_waited_for_once_and_with_a_reason(server, monkeypatch, capsys, answered, asked, waits):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    tiny_models.save(server.root / NEW)
    server.refusals, server.retry_after = [None] * answered + [(429, "")] * 99, asked
    with pytest.raises(wp.UnavailableError, match="429.*Run it again later"):
        hub.with_config(NAME)
    assert slept == waits and capsys.readouterr().err.count("the server is busy") == len(waits)


def test_a_language_model_leaves_its_tokeniser_whole_for_an_encoder(server):
    tiny_models.language_model(server.root / NEW)
    wp.Model.from_language_model(NAME)
    settings = hub.with_config(NAME) / "tokenizer_config.json"
    settings.unlink()  # it was fetched; without it, the cache is as another program may leave it
    np.testing.assert_array_equal(vectors(NAME), vectors(server.root / NEW))
    assert settings.is_file()


@pytest.mark.parametrize(
    ("options", "said"), [({"tied": True}, "weights are tied"), ({"quantization": {"bits": 4}}, "quantised")]
)
def test_a_language_model_is_refused_before_its_weights_are_fetched(server, options, said):
    tiny_models.language_model(server.root / NEW, **options)
    with pytest.raises(wp.InputError, match=said):
        wp.Model.from_language_model(NAME)
    assert not any("safetensors" in path for path in server.requests)


def test_settings_that_a_model_lacks_are_not_asked_for_again_and_again(server):
    tiny_models.save(server.root / NEW)
    (server.root / NEW / "tokenizer_config.json").unlink()
    for _ in range(3):
        server.requests.clear()
        hub.with_tokenizer(NAME)
    assert server.requests == []
