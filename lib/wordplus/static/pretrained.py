"""Other people's word vectors, by name."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from wordplus.errors import UnavailableError, require_choice
from wordplus.static.foreign_models import read_fasttext
from wordplus.static.space import Lookup, Matrix, as_words
from wordplus.static.vector_files import load_vectors
from wordplus.storage import downloads, provenance
from wordplus.text.tokens import Tokenizer


@cache
def spacy_pipeline(language: str) -> Any:
    package = "en_core_web_lg" if language == "en" else f"{language}_core_news_lg"
    if find_spec(package) is None:
        raise UnavailableError(f"spaCy's {package} is not installed. Run: python -m spacy download {package}")
    import spacy

    pipeline = spacy.load(package, exclude=["parser", "lemmatizer"])
    provenance.note("models", package, pipeline.meta["version"])
    return pipeline


class SpacyVectors:
    """A spaCy pipeline's static vectors. Those for Finnish, Croatian and Slovenian are built from subwords."""

    tokenizer = Tokenizer(lowercase=False)

    def __init__(self, language: str) -> None:
        self._vocab = spacy_pipeline(language).vocab

    def lookup(self, words: Sequence[str]) -> Matrix:
        words = as_words(words)
        found = np.full((len(words), self._vocab.vectors_length), np.nan, np.float32)
        for row, word in enumerate(words):
            for spelling in (word, word.lower(), word.title()):
                if (vector := self._vocab.get_vector(spelling)).any():
                    found[row] = vector
                    break
        return found


class SubwordVectors:
    """A fastText `.bin`, which builds a vector for any word from its character n-grams."""

    tokenizer = Tokenizer(lowercase=False)

    def __init__(self, path: Path) -> None:
        self._keyed = read_fasttext(path, vectors_only=True)

    def __contains__(self, word: str) -> bool:
        return word in self._keyed.key_to_index

    def lookup(self, words: Sequence[str]) -> Matrix:
        words = as_words(words)
        found = np.full((len(words), self._keyed.vector_size), np.nan, np.float32)
        for row, word in enumerate(words):
            if word in self._keyed and (vector := self._keyed[word]).any():
                found[row] = vector
        return found


def pretrained(name: str, limit: int | None = None) -> Lookup:
    """Vectors by name, downloaded on first use. `limit` caps the words read from a vector file.

    "glove" and "fasttext" are the paper's English baselines. For each of en, fi, hr and sl there are
    "spacy-LANG", "fasttext-wiki-LANG", "fasttext-crawl-LANG" and "fasttext-subword-LANG".
    """
    files = [known for known in downloads.catalogue() if known.startswith(("glove", "fasttext"))]
    require_choice("pretrained vectors", name, [*files, *(f"spacy-{language}" for language in downloads.LANGUAGES)])
    if name.startswith("spacy-"):
        return SpacyVectors(name.removeprefix("spacy-"))
    (path,) = downloads.fetch(name)
    return SubwordVectors(path) if "subword" in name else load_vectors(path, limit=limit)
