"""A language model's two rows for each word: the one that it reads, and the one that it predicts with."""

import glob
import re
from pathlib import Path
from typing import Any

import numpy as np

from wordplus.errors import InputError
from wordplus.static.space import Matrix, norms
from wordplus.storage import files, hub_files, provenance

_INPUT = re.compile(r"(^|\.)(embed_in|embed_tokens|shared|wte|word_embeddings)\.weight$")
_OUTPUT = re.compile(r"(^|\.)(embed_out|lm_head)\.weight$")
_WEIGHTS = "model.safetensors"
_INDEX = f"{_WEIGHTS}.index.json"


def _file(name: str, file: str) -> Path:
    """Where one of the model's files is, if it has that file."""
    if Path(name).expanduser().is_dir():
        return Path(name, file).expanduser()
    revision = name.partition("@")[2] or "main"
    folder = hub_files.cached(name, revision)
    if not (folder and (folder / file).is_file()):
        hub_files.download(name, folder.name if folder else revision, ["config.json", glob.escape(file)])
    folder = hub_files.cached(name, revision) or hub_files.refuse(name, "it has no config.json.")
    provenance.note("models", name, folder.name)
    return folder / file


def _whole_words(path: Path) -> dict[str, int]:
    """The words that are one piece when they follow a space, in the tokeniser's order: roughly by frequency."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    words = [text.strip() for text in tokenizer.decode_batch([[row] for row in range(tokenizer.get_vocab_size())])]
    encoded = tokenizer.encode_batch([f" {word}" for word in words], add_special_tokens=False)
    return {word: row for row, word in enumerate(words) if word.isalpha() and encoded[row].ids == [row]}


def _rows(name: str, pattern: re.Pattern[str], rows: list[int]) -> Matrix | None:
    """Of the first matrix whose name matches. Only the file that holds it is fetched, and only it is read."""
    from safetensors import safe_open

    shards = [_WEIGHTS]
    if not _file(name, "config.json").with_name(_WEIGHTS).is_file() and (index := _file(name, _INDEX)).is_file():
        shards = [file for key, file in files.read_json(index)["weight_map"].items() if pattern.search(key)]
    for shard in shards:
        with safe_open(_file(name, shard), "pt") as weights:
            for key in filter(pattern.search, weights.keys()):
                return np.asarray(weights.get_tensor(key)[rows].float())
    return None


def read_model(name: str) -> dict[str, Any]:
    """The arguments of a `Model`. Each matrix is scaled so that its rows lie at a distance of 1 from their mean."""
    try:
        words = _whole_words(_file(name, "tokenizer.json"))
        read, predicted = (_rows(name, pattern, list(words.values())) for pattern in (_INPUT, _OUTPUT))
    except InputError:
        raise
    except Exception as error:  # neither library raises a narrower class
        raise InputError(f"{name}: it needs a sound tokenizer.json and {_WEIGHTS} ({error!s:.200}).") from None
    if not words:
        raise InputError(f"{name}: its tokeniser has no pieces that are whole words.")
    if read is None or predicted is None or np.array_equal(read, predicted):
        raise InputError(
            f"{name}: it has no output matrix of its own. Either its weights are tied, so that one matrix serves for "
            "input and output, or it was saved without its head. There is nothing to combine."
        )
    target, context = (matrix / norms(matrix - matrix.mean(axis=0)).mean() for matrix in (read, predicted))
    return {"words": list(words), "target": target, "context": context}
