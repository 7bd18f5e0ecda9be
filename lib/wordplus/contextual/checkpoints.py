"""Hugging Face models, loaded: on which device, and in which precision."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from wordplus.contextual import hub
from wordplus.contextual.hub import revision as revision
from wordplus.errors import InputError, require_choice

MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-uncased"

_FEWEST_PIECES = 10  # a tokeniser that was built without its files has a handful at most
_UNUSED_PARTS = {"pooler", "decoder"}


def _load(loader: Any, name: str, **options: Any) -> Any:
    from transformers.utils import logging as transformers_logging

    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    place = str(hub.with_config(name))
    return loader.from_pretrained(place, local_files_only=True, trust_remote_code=False, **options)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the tokenizers library raises no narrower class
        said = str(error).strip().partition("\n")[0]
        hub.refuse(name, f"transformers cannot read it ({type(error).__name__}: {said:.200}).", error)


# The loaded parts are kept by revision, so that a folder which is saved again is also read again.


def config(name: str) -> Any:
    return _config(name, revision(name))


def tokenizer(name: str) -> Any:
    return _tokenizer(name, revision(name))


def network(name: str, precision: str, device: str, allow_pickle: bool, with_head: bool = False) -> Any:
    """The model, or its encoder if it also has a decoder. `with_head` adds the masked-word output layer."""
    return _network(name, revision(name), precision, device, allow_pickle, with_head)


def folder(name: str, allow_pickle: bool = False) -> Path:
    """Where the model's files are, once downloaded. `from_pretrained` reads it as it is."""
    tokenizer(name)
    return hub.with_weights(name, allow_pickle)


@cache
def _config(name: str, revision: str) -> Any:
    from transformers import AutoConfig

    with _explained(name):
        loaded = _load(AutoConfig, name)
    if not all(isinstance(getattr(loaded, size, None), int) for size in ("num_hidden_layers", "hidden_size")):
        raise InputError(f"{name}: a {loaded.model_type} model is not one stack of layers over text.")
    return loaded


def _tokenizer_on_disk(name: str) -> Any:
    from transformers import AutoTokenizer

    loaded, place = _load(AutoTokenizer, name), hub.with_config(name)
    # Where files are missing, transformers 5 builds a tokeniser that knows no words.
    parts = [file for role, file in loaded.vocab_files_names.items() if role in ("vocab_file", "merges_file")]
    has_files = (place / "tokenizer.json").is_file() or all((place / file).is_file() for file in parts)
    if not has_files or len(loaded) - len({*loaded.all_special_tokens, *loaded.get_added_vocab()}) < _FEWEST_PIECES:
        raise FileNotFoundError("its tokeniser's files are missing; tokenizer.save_pretrained writes them")
    return loaded


@cache
def _tokenizer(name: str, revision: str) -> Any:
    config(name)
    try:
        loaded = _tokenizer_on_disk(name)
    except Exception:
        hub.fetch_tokenizer(name)
        with _explained(name):
            loaded = _tokenizer_on_disk(name)
    if not getattr(loaded, "is_fast", False):
        raise InputError(f"{name}: its tokeniser gives no character offsets, which are needed to find the targets.")
    return loaded


@lru_cache(maxsize=4)
def _network(name: str, revision: str, precision: str, device: str, allow_pickle: bool, with_head: bool) -> Any:
    import torch
    from transformers import AutoModel, AutoModelForMaskedLM

    hub.with_weights(name, allow_pickle)
    with _explained(name):
        loaded, report = _load(
            AutoModelForMaskedLM if with_head else AutoModel,
            name,
            dtype=getattr(torch, precision),
            use_safetensors=None if allow_pickle else True,
            output_loading_info=True,
        )
    # transformers fills what a file lacks with random numbers.
    if missing := sorted(key for key in report["missing_keys"] if not _UNUSED_PARTS & set(key.split("."))):
        hub.refuse(name, f"its file lacks {len(missing)} of the weights that are needed, such as {missing[0]}.")
    if hasattr(getattr(loaded, "encoder", None), "embed_tokens"):  # as in BART and T5, it reads the pieces itself
        loaded = loaded.encoder
    return loaded.to(device).eval()


@cache
def _fault_of(device: str) -> str:
    """Why a device cannot compute, if it cannot. torch also lists GPUs that its build has no code for."""
    import torch

    try:
        square = torch.ones(2, 2, device=device)
        (square @ square).sum().item()
    except (RuntimeError, AssertionError, ImportError) as error:
        return str(error).strip().partition("\n")[0][:200] or type(error).__name__
    return ""


def best_device() -> str:
    import torch

    listed = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    if fault := _fault_of(listed):
        warnings.warn(f"torch lists a {listed} device but cannot use it ({fault}), so the CPU is used.", stacklevel=2)
        return "cpu"
    return listed


def resolve_device(device: str | None) -> str:
    """The device that was asked for, which must work, or else the best that does."""
    if device in (None, "", "auto"):
        return best_device()
    if fault := _fault_of(str(device)):
        raise InputError(f"The device {device!r} cannot be used ({fault}). Pass device='cpu', or leave it out.")
    return str(device)


def resolve_precision(precision: str, device: str) -> str:
    """ "auto" is bfloat16 where the hardware computes in it; emulating it would be slower than float32."""
    import torch

    require_choice("precision", precision, ["auto", "float32", "bfloat16"])
    if precision != "auto":
        return precision
    if device.startswith("cuda"):
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return "bfloat16" if native else "float32"


def gigaflops(name: str) -> float:
    """Arithmetic per word piece in one pass: two operations for each of a block's 12·d² weights."""
    return float(24 * config(name).num_hidden_layers * config(name).hidden_size ** 2 / 1e9)
