"""A Hugging Face model's files on disk: a folder of the user's, or one revision in the hub's own cache.

transformers is only ever shown a folder, so every request is made here.
"""

import glob
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from wordplus.errors import UnavailableError
from wordplus.storage import downloads, files
from wordplus.storage.hub_files import cached, download
from wordplus.storage.hub_files import refuse as refuse

# The stored recipes and the published scores belong to these weights.
PINNED = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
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


def _is_local(name: str) -> bool:
    return Path(name).expanduser().is_dir()


@cache
def _snapshot(name: str) -> Path:
    """Settled once in a process, so that all of a model's parts come from one revision."""
    wanted = name.partition("@")[2] or PINNED.get(name, "main")
    if not cached(name, wanted):
        try:
            download(name, wanted, ["config.json"])
        except UnavailableError:
            other = cached(name, "main")
            if name not in PINNED or not other:
                raise
            change = f"{name}: revision {wanted[:7]} cannot be had, so the downloaded {other.name[:7]} is used."
            warnings.warn(f"{change} Scores may differ from the published ones.", stacklevel=2)
            return other
    return cached(name, wanted) or refuse(name, "it has no config.json, so it is not a model for transformers.")


def with_config(name: str) -> Path:
    """The model's folder, which may not yet hold more than config.json."""
    return Path(name).expanduser().absolute() if _is_local(name) else _snapshot(name)


def _completed(name: str, steps: Iterable[list[str]], is_enough: Callable[[Path], bool], lack: str) -> Path:
    folder = with_config(name)
    for patterns in steps:
        if not is_enough(folder) and not _is_local(name):
            download(name, folder.name, patterns)
    return folder if is_enough(folder) else refuse(name, lack)


def with_tokenizer(name: str) -> Path:
    def has_vocabulary(folder: Path) -> bool:
        return any(any(folder.glob(pattern)) for pattern in _VOCABULARIES)

    steps = [_SETTINGS, ["tokenizer.json"], _VOCABULARIES]
    return _completed(name, steps, has_vocabulary, "it has no tokeniser. tokenizer.save_pretrained writes one.")


def _weight_files(folder: Path, kind: str) -> list[str]:
    """The one file, or the shards that its index lists."""
    index = folder / f"{kind}.index.json"
    if (folder / kind).is_file() or not index.is_file():
        return [kind]
    return sorted(set(files.read_json(index)["weight_map"].values()))


def with_weights(name: str, allow_pickle: bool) -> Path:
    kinds = ["model.safetensors", "pytorch_model.bin"] if allow_pickle else ["model.safetensors"]
    lack = f"it has no complete {' or '.join(kinds)}."
    if not allow_pickle:
        lack += " Weights that come only as pytorch_model.bin can run code, and need allow_pickle=True."

    def steps() -> Iterator[list[str]]:
        for kind in kinds:
            yield [kind]
            yield [f"{kind}.index.json"]
            yield list(map(glob.escape, _weight_files(with_config(name), kind)))

    def has_weights(folder: Path) -> bool:
        return any(all((folder / file).is_file() for file in _weight_files(folder, kind)) for kind in kinds)

    return _completed(name, steps(), has_weights, lack)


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
