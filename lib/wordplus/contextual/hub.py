"""A Hugging Face model's files on disk: a folder of the user's, or one revision in the hub's own cache.

transformers is only ever shown a folder, so every request is made here.
"""

import logging
import warnings
from collections.abc import Callable
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import NoReturn

from wordplus.errors import UnavailableError
from wordplus.storage import downloads, files, progress, provenance

# The statistics in data/light and the published scores belong to these weights.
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

# Settings come first, so that an interrupted download leaves no vocabulary that would load without them.
_TOKENIZER_FILES = (
    "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "tokenizer.json", "merges.txt",
    "vocab.*", "*.model",
)  # fmt: skip
_SAFE_WEIGHTS, _PICKLED_WEIGHTS = "model.safetensors", "pytorch_model.bin"
_PATIENCE = 30  # seconds


def _is_local(name: str) -> bool:
    return Path(name).expanduser().is_dir()


def _is_hub_name(name: str) -> bool:
    from huggingface_hub.utils import validate_repo_id

    try:
        validate_repo_id(name.partition("@")[0])
    except ValueError:
        return False
    return True


def _cache_folder(name: str) -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE, "--".join(["models", *name.partition("@")[0].split("/")]))


def refuse(name: str, reason: str, cause: Exception | None = None) -> NoReturn:
    raise UnavailableError(f"Could not load the model {name}: {reason}") from cause


def _download(name: str, revision: str, choose: Callable[[list[str]], list[str]]) -> None:
    """Fetch the files that `choose` picks from the revision's list."""
    from huggingface_hub import HfApi, hf_hub_download

    if not downloads.downloads_allowed():
        refuse(name, "it is not fully downloaded, and WORDPLUS_OFFLINE is set. Unset that, or pass the model's folder.")
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    repository = name.partition("@")[0]
    try:
        listed = HfApi().model_info(repository, revision=revision, timeout=_PATIENCE).siblings or []
        chosen = choose([file.rfilename for file in listed if "/" not in file.rfilename])
        with progress.bar(f"Downloading {repository}", len(chosen), " files") as bar:
            for file in chosen:
                hf_hub_download(repository, file, revision=revision)
                bar.update(1)
    except Exception as error:  # the HTTP library, and with it the errors' base class, varies with the hub's version
        status = getattr(getattr(error, "response", None), "status_code", None)
        problem = f"HTTP {status}" if status else type(error).__name__
        refuse(name, f"it is no folder, and its download from Hugging Face failed ({problem}).", error)


def _cached(name: str, revision: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(name.partition("@")[0], "config.json", revision=revision)
    return Path(found).parent if isinstance(found, str) else None


@cache
def _snapshot(name: str, cache_folder: Path) -> Path:
    """Settled once in a process, so that all of a model's parts come from one revision."""
    wanted = name.partition("@")[2] or PINNED.get(name, "main")
    try:
        if not _cached(name, wanted):
            _download(name, wanted, lambda listed: [file for file in listed if file == "config.json"])
    except UnavailableError:
        if name not in PINNED or not (other := _cached(name, "main")):
            raise
        warnings.warn(
            f"{name}: revision {wanted[:7]} cannot be had, so the downloaded {other.name[:7]} is used. "
            "Scores may differ from the published ones.",
            stacklevel=2,
        )
        return other
    return _cached(name, wanted) or refuse(name, "it has no config.json, so it is not a model for transformers.")


def with_config(name: str) -> Path:
    """The model's folder, which may not yet hold more than config.json."""
    if _is_local(name):
        return Path(name).expanduser().absolute()
    return _snapshot(name, _cache_folder(name)) if _is_hub_name(name) else refuse(name, "there is no such folder.")


def fetch_tokenizer(name: str) -> None:
    def choose(listed: list[str]) -> list[str]:
        return [file for pattern in _TOKENIZER_FILES for file in listed if fnmatch(file, pattern)]

    if not _is_local(name):
        _download(name, with_config(name).name, choose)


def _weights_among(listed: list[str], kinds: list[str]) -> list[str]:
    """The first kind on offer: one file, or an index and its shards."""
    for kind in kinds:
        if kind in listed:
            return [kind]
        if f"{kind}.index.json" in listed:
            return [f"{kind}.index.json", *(file for file in listed if fnmatch(file, kind.replace(".", "-*-of-*.")))]
    return []


def _has_weights(folder: Path, kind: str) -> bool:
    index = folder / f"{kind}.index.json"
    needed = files.read_json(index).get("weight_map", {}).values() if index.is_file() else [kind]
    return (folder / kind).is_file() or all((folder / file).is_file() for file in set(needed))


def with_weights(name: str, allow_pickle: bool) -> Path:
    folder, kinds = with_config(name), [_SAFE_WEIGHTS, _PICKLED_WEIGHTS] if allow_pickle else [_SAFE_WEIGHTS]

    def is_complete() -> bool:
        return any(_has_weights(folder, kind) for kind in kinds)

    only_a_pickle_is_in_reach = _has_weights(folder, _PICKLED_WEIGHTS) and not downloads.downloads_allowed()
    if not (is_complete() or _is_local(name) or only_a_pickle_is_in_reach):
        _download(name, folder.name, lambda listed: _weights_among(listed, kinds))
    if not is_complete():
        hint = f" Weights that come only as {_PICKLED_WEIGHTS} can run code, and need allow_pickle=True."
        refuse(name, f"it has no complete {' or '.join(kinds)}.{'' if allow_pickle else hint}")
    return folder


@cache
def _contents(stamps: tuple[tuple[Path, int, int, int], ...], job: Path | None) -> str:
    """Read again when a file changes, and in each job, which learns its inputs from what is opened."""
    return files.digest([files.sha256(path) for path, *_ in stamps])


@cache
def _note_once(name: str, found: str, job: Path | None) -> None:
    provenance.note("models", name, found)


def revision(name: str) -> str:
    """The hub's commit hash, or a hash of a local folder's files. It is noted for the job's manifest."""
    folder, job = with_config(name), provenance.job_folder()
    found = folder.name
    if _is_local(name):
        stats = {path: path.stat() for path in sorted(folder.iterdir()) if path.is_file()}
        found = _contents(tuple((path, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in stats.items()), job)
    _note_once(name, found, job)
    return found
