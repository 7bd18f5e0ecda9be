"""A Hugging Face model's files on disk: a folder of the user's, or one revision in the hub's own cache.

transformers is only ever shown a folder, so every request is made here.
"""

import logging
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NoReturn

from wordplus.errors import UnavailableError
from wordplus.storage import downloads, files, progress

# The stored recipes and the published scores belong to these weights.
PINNED = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "FacebookAI/xlm-roberta-large": "c23d21b0620b635a76227c604d44e43a9f0ee389",
    "google-bert/bert-base-multilingual-cased": "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
    "google-bert/bert-base-multilingual-uncased": "7cbf9a625e29989f6b9c6c2fa68234c304f7e38f",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "google-bert/bert-large-uncased": "6da4b6a26a1877e173fca3225479512db81a5e5b",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}

# Each list of patterns is downloaded in turn, until the folder holds enough. A tokeniser's settings come first,
# so that an interrupted download leaves no vocabulary that would load without them.
_SETTINGS = ["tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "merges.txt"]
_VOCABULARIES = ["tokenizer.json", "vocab.*", "*.model"]
_SHARDS = {"model.safetensors": "model-*-of-*.safetensors", "pytorch_model.bin": "pytorch_model-*-of-*.bin"}


def refuse(name: str, reason: str) -> NoReturn:
    raise UnavailableError(f"Could not load the model {name}: {reason}")


def _is_local(name: str) -> bool:
    return Path(name).expanduser().is_dir()


def _download(name: str, revision: str, patterns: list[str]) -> None:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    if not downloads.downloads_allowed():
        refuse(name, "it is not fully downloaded, and WORDPLUS_OFFLINE is set. Unset that, or pass the model's folder.")
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    disable_progress_bars()  # they are widgets, which a saved notebook cannot show
    try:
        with progress.bar(f"Downloading {name}"):
            snapshot_download(name.partition("@")[0], revision=revision, allow_patterns=patterns, ignore_patterns="*/*")
    except Exception as error:  # the HTTP library, and with it the errors' base class, varies with the hub's version
        said = str(error.__cause__ or error).partition("\n")[0]
        refuse(name, f"it is no folder, and its download from Hugging Face failed ({said:.200}).")


def _cached(name: str, revision: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(name.partition("@")[0], "config.json", revision=revision)
    except ValueError:  # not the form of a hub name
        refuse(name, "there is no such folder.")
    return Path(found).parent if isinstance(found, str) else None


@cache
def _snapshot(name: str) -> Path:
    """Settled once in a process, so that all of a model's parts come from one revision."""
    wanted = name.partition("@")[2] or PINNED.get(name, "main")
    if not _cached(name, wanted):
        try:
            _download(name, wanted, ["config.json"])
        except UnavailableError:
            other = _cached(name, "main")
            if name not in PINNED or not other:
                raise
            change = f"{name}: revision {wanted[:7]} cannot be had, so the downloaded {other.name[:7]} is used."
            warnings.warn(f"{change} Scores may differ from the published ones.", stacklevel=2)
            return other
    return _cached(name, wanted) or refuse(name, "it has no config.json, so it is not a model for transformers.")


def with_config(name: str) -> Path:
    """The model's folder, which may not yet hold more than config.json."""
    return Path(name).expanduser().absolute() if _is_local(name) else _snapshot(name)


def _completed(name: str, steps: list[list[str]], is_enough: Callable[[Path], bool], lack: str) -> Path:
    folder = with_config(name)
    for patterns in steps:
        if not is_enough(folder) and not _is_local(name):
            _download(name, folder.name, patterns)
    return folder if is_enough(folder) else refuse(name, lack)


def with_tokenizer(name: str) -> Path:
    def has_vocabulary(folder: Path) -> bool:
        return any(any(folder.glob(pattern)) for pattern in _VOCABULARIES)

    steps = [_SETTINGS, ["tokenizer.json"], _VOCABULARIES]
    return _completed(name, steps, has_vocabulary, "it has no tokeniser. tokenizer.save_pretrained writes one.")


def _has_weights(folder: Path, kind: str) -> bool:
    """Whether the folder has the one file, or an index and all its shards."""
    index = folder / f"{kind}.index.json"
    if (folder / kind).is_file():
        return True
    return index.is_file() and all((folder / file).is_file() for file in files.read_json(index)["weight_map"].values())


def with_weights(name: str, allow_pickle: bool) -> Path:
    kinds = list(_SHARDS) if allow_pickle else ["model.safetensors"]
    lack = f"it has no complete {' or '.join(kinds)}."
    if not allow_pickle:
        lack += " Weights that come only as pytorch_model.bin can run code, and need allow_pickle=True."
    steps = []
    for kind in kinds:
        steps += [[kind], [f"{kind}.index.json", _SHARDS[kind]]]
    return _completed(name, steps, lambda folder: any(_has_weights(folder, kind) for kind in kinds), lack)


@cache
def _sha256(path: Path, state: str) -> str:
    """Read again only when the file's state changes."""
    return files.sha256(path)


def revision(name: str) -> str:
    """The hub's commit hash, or a hash of a local folder's files."""
    folder = with_config(name)
    if not _is_local(name):
        return folder.name
    return files.digest([_sha256(path, downloads.state([path])) for path in sorted(folder.iterdir()) if path.is_file()])
