"""Hugging Face models: which revision, on which device, in which precision."""

import logging
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from wordplus.errors import InputError, UnavailableError, require_choice
from wordplus.storage import downloads, files, provenance

MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-uncased"


def _load(loader: Any, name: str, **options: Any) -> Any:
    """From the local copy if there is one, so that neither a slow network nor a new revision gets in the way."""
    from transformers.utils import logging as transformers_logging

    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    for local in (True, False) if downloads.downloads_allowed() else (True,):
        try:
            return loader.from_pretrained(name, local_files_only=local, trust_remote_code=False, **options)
        except (OSError, ValueError) as error:
            failure = error
    raise UnavailableError(
        f"Could not load the model {name} ({type(failure).__name__}). Get it from Hugging Face, or pass its "
        "folder. Weights that come only as pytorch_model.bin need allow_pickle=True."
    ) from failure


@cache
def config(name: str) -> Any:
    from transformers import AutoConfig

    return _load(AutoConfig, name)


@cache
def tokenizer(name: str) -> Any:
    from transformers import AutoTokenizer

    config(name)
    loaded = _load(AutoTokenizer, name)
    if len(loaded) <= len(loaded.all_special_tokens):  # transformers builds an empty one when its files are missing
        loaded = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if not loaded.is_fast:
        raise InputError(f"{name}: its tokeniser gives no character offsets, which are needed to find the targets.")
    return loaded


@lru_cache(maxsize=4)
def network(name: str, precision: str, device: str, allow_pickle: bool, with_head: bool = False) -> Any:
    import torch
    from transformers import AutoModel, AutoModelForMaskedLM

    loader = AutoModelForMaskedLM if with_head else AutoModel
    safetensors = None if allow_pickle else True
    return _load(loader, name, dtype=getattr(torch, precision), use_safetensors=safetensors).to(device).eval()


def revision(name: str) -> str:
    """The hub's commit hash, or a hash of a local folder's files."""
    from huggingface_hub import try_to_load_from_cache

    config(name)
    if Path(name).is_dir():
        found = files.digest([files.sha256(path) for path in sorted(Path(name).iterdir()) if path.is_file()])
    else:
        found = Path(str(try_to_load_from_cache(name, "config.json"))).parent.name
    provenance.note("models", name, found)
    return found


def best_device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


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
