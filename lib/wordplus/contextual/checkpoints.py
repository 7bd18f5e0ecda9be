"""Hugging Face models, loaded: on which device, and in which precision."""

import re
import warnings
from functools import cache, lru_cache
from typing import Any

from wordplus.contextual import hub
from wordplus.contextual.hub import revision as revision
from wordplus.errors import InputError, first_line, require_choice
from wordplus.storage import files, hub_files, inputs, provenance

MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-uncased"

# Older files also hold constants, and DeBERTa's hold embeddings that served only in pretraining.
_LEFTOVERS = re.compile(r"(_ids|inv_freq|masked_bias|\.(attn|attention)\.bias)$|^deberta\.embeddings\.")
_BERT_SETTINGS = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
}


def _load(loader: Any, name: str, **options: Any) -> Any:
    from transformers.utils import logging as transformers_logging

    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    place = str(hub.with_config(name))
    try:
        return loader.from_pretrained(place, local_files_only=True, trust_remote_code=False, **options)
    except Exception as error:  # the tokenizers library raises no narrower class
        hub.refuse(name, f"transformers cannot read it ({type(error).__name__}: {first_line(error)}).")


def _refuse_own_code(name: str, file: str) -> None:
    """transformers would run its stock class of the same name instead."""
    path = hub.with_config(name) / file
    if path.is_file() and files.read_json(path).get("auto_map"):
        hub.refuse(name, f"its {file} asks for the model's own code (auto_map), which wordplus never runs.")


# The loaded parts are kept by revision, so that a folder which is saved again is also read again.


def config(name: str) -> Any:
    return _config(name, revision(name))


def tokenizer(name: str) -> Any:
    return _tokenizer(name, revision(name))


def network(name: str, precision: str, device: str, allow_pickle: bool, with_head: bool = False) -> Any:
    """The model, or its encoder if it also has a decoder. `with_head` adds the masked-word output layer."""
    return _network(name, revision(name), precision, device, allow_pickle, with_head)


@cache
def _config(name: str, revision: str) -> Any:
    from transformers import AutoConfig

    provenance.note("models", name, revision)
    if hub_files.is_local(name):
        inputs.existing(name)
    loaded = _load(AutoConfig, name)
    _refuse_own_code(name, "config.json")
    if not all(isinstance(getattr(loaded, size, None), int) for size in ("num_hidden_layers", "hidden_size")):
        raise InputError(f"{name}: a {loaded.model_type} model is not one stack of layers over text.")
    return loaded


def _tokenizer_as_saved(name: str) -> Any:
    """From tokenizer.json. AutoTokenizer would rebuild it to suit the class that the model names."""
    from tokenizers.normalizers import BertNormalizer
    from transformers import PreTrainedTokenizerFast

    loaded = _load(PreTrainedTokenizerFast, name)
    normaliser = loaded.backend_tokenizer.normalizer
    for setting, attribute in _BERT_SETTINGS.items():  # tokenizer_config.json has the last word on these
        if isinstance(normaliser, BertNormalizer) and setting in loaded.init_kwargs:
            setattr(normaliser, attribute, loaded.init_kwargs[setting])
    return loaded


@cache
def _tokenizer(name: str, revision: str) -> Any:
    from transformers import AutoTokenizer

    config(name)
    place = hub.with_tokenizer(name)
    if (place / "tokenizer.json").is_file():
        loaded = _tokenizer_as_saved(name)
    else:
        loaded = _load(AutoTokenizer, name)
        # Where a file is missing, transformers 5 builds a tokeniser that knows no words.
        for role, file in loaded.vocab_files_names.items():
            if role in ("vocab_file", "merges_file") and not (place / file).is_file():
                hub.refuse(name, f"its tokeniser lacks {file}. tokenizer.save_pretrained writes it.")
    _refuse_own_code(name, "tokenizer_config.json")
    if not getattr(loaded, "is_fast", False):
        raise InputError(f"{name}: its tokeniser gives no character offsets, which are needed to find the targets.")
    return loaded


@lru_cache(maxsize=4)
def _network(name: str, revision: str, precision: str, device: str, allow_pickle: bool, with_head: bool) -> Any:
    import torch
    from transformers import AutoModel, AutoModelForMaskedLM

    hub.with_weights(name, allow_pickle)
    loaded, report = _load(
        AutoModelForMaskedLM if with_head else AutoModel,
        name,
        dtype=getattr(torch, precision),
        use_safetensors=None if allow_pickle else True,
        output_loading_info=True,
    )
    if loaded.config.model_type == "xlnet":  # transformers leaves some of its weights in float32, and then fails
        loaded.to(getattr(torch, precision))
    encoder_alone = hasattr(getattr(loaded, "encoder", None), "embed_tokens")  # as in BART and T5
    _check_weights(name, loaded, report, idle={"pooler", "decoder"} if encoder_alone else {"pooler"})
    return (loaded.encoder if encoder_alone else loaded).to(device).eval()


def _check_weights(name: str, loaded: Any, report: dict[str, Any], idle: set[str]) -> None:
    """transformers fills what a file lacks with random numbers, and skips what it has no place for."""
    prefix = f"{loaded.base_model_prefix}."
    body = (prefix, *(f"{part}." for part, _ in loaded.base_model.named_children()))  # all else is a task's head

    def runs(key: str) -> bool:
        return key.removeprefix(prefix).partition(".")[0] not in idle

    if missing := sorted(filter(runs, report["missing_keys"])):
        hub.refuse(name, f"its file lacks {len(missing)} of the weights that are needed, such as {missing[0]}.")
    surplus = [key for key in report["unexpected_keys"] if key.startswith(body) and not _LEFTOVERS.search(key)]
    if unused := sorted(filter(runs, surplus)):
        hub.refuse(name, f"transformers would run it without {len(unused)} of its weights, such as {unused[0]}.")


@cache
def _fault_of(device: str) -> str:
    """Why a device cannot compute, if it cannot. torch also lists GPUs that its build has no code for."""
    import torch

    try:
        square = torch.ones(2, 2, device=device)
        (square @ square).sum().item()
    except (RuntimeError, AssertionError, ImportError) as error:
        return first_line(error) or type(error).__name__
    return ""


def resolve_device(device: str | None) -> str:
    """The device that was asked for, which must work, or else the best that does."""
    import torch

    if device not in (None, "", "auto"):
        if fault := _fault_of(str(device)):
            raise InputError(f"The device {device!r} cannot be used ({fault}). Pass device='cpu', or leave it out.")
        return str(device)
    for gpu, is_listed in {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}.items():
        if is_listed:
            if not _fault_of(gpu):
                return gpu
            warnings.warn(f"torch's {gpu} device does not work ({_fault_of(gpu)}), so the CPU is used.", stacklevel=2)
    return "cpu"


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
    return 24 * config(name).num_hidden_layers * config(name).hidden_size ** 2 / 1e9
