"""What WordNet says of two English words, over all their senses."""

import re
import warnings
from collections.abc import Iterable
from functools import cache
from itertools import pairwise, product
from typing import Any

from wordplus.errors import UnavailableError
from wordplus.storage import downloads


@cache
def _reader() -> Any:
    import nltk
    from nltk.corpus import LazyCorpusLoader, WordNetCorpusReader

    class EnglishReader(WordNetCorpusReader):
        def map_wn(self, version: str = "") -> None:
            """The map to other languages' synsets takes most of the time to load."""

    wordnet = LazyCorpusLoader("wordnet", EnglishReader, None)
    (folder,) = downloads.fetch("wordnet")
    nltk.data.path.insert(0, str(folder))
    # The warnings are NLTK's reasons for refusing a folder, and a remark on the multilingual add-on, which is not used.
    with warnings.catch_warnings(record=True, action="always") as remarks:
        try:
            wordnet.ensure_loaded()
        except (LookupError, OSError) as error:
            reason = next((remark.message for remark in remarks if remark.category is RuntimeWarning), error)
            raise UnavailableError(f"NLTK cannot read WordNet in {folder}. {reason}") from error
    return wordnet


@cache
def senses(word: str) -> tuple[Any, ...]:
    return tuple(_reader().synsets(word.lower().replace(" ", "_")))


def are_synonyms(first: str, second: str) -> bool:
    return not set(senses(first)).isdisjoint(senses(second))


def are_antonyms(first: str, second: str) -> bool:
    def opposites(word: str) -> set[Any]:
        return {other.synset() for sense in senses(word) for lemma in sense.lemmas() for other in lemma.antonyms()}

    return not (opposites(first).isdisjoint(senses(second)) and opposites(second).isdisjoint(senses(first)))


@cache
def _ancestors(word: str) -> dict[Any, int]:
    steps: dict[Any, int] = {}
    for sense in senses(word):
        for ancestor, distance in sense.hypernym_distances():
            steps[ancestor] = min(distance, steps.get(ancestor, distance))
    return steps


def path_similarity(first: str, second: str) -> float:
    """1 / (1 + the fewest hypernym links between any two senses); 0 without a path."""
    up, down = map(_ancestors, (first, second))
    return max((1 / (1 + up[shared] + down[shared]) for shared in up.keys() & down.keys()), default=0.0)


def related_pairs() -> dict[tuple[str, str], bool]:
    """Pairs of common single words that are opposites (True), or synonyms, near synonyms or kinds of one thing."""

    def common(lemmas: Iterable[Any]) -> list[str]:
        return [lemma.name() for lemma in lemmas if re.fullmatch("[a-z]{3,}", lemma.name()) and lemma.count()]

    names = {sense: common(sense.lemmas()) for sense in _reader().all_synsets()}
    found: dict[tuple[str, str], bool] = {}
    for sense, words in names.items():
        kinds = sense.hyponyms()
        near = [*words, *(word for other in sorted(kinds + sense.similar_tos()) for word in names[other][:1])]
        siblings = [word for kind in sorted(kinds) for word in names[kind][:1]]
        found |= dict.fromkeys(map(_in_order, [*product(words, near), *pairwise(siblings)]), False)
    found = {pair: False for pair in found if pair[0] != pair[1] and not are_antonyms(*pair)}
    for sense, words in names.items():
        for lemma in sense.lemmas():
            if lemma.name() in words:
                for other in common(lemma.antonyms()):
                    found[_in_order((lemma.name(), other))] = True
    return dict(sorted(found.items()))


def _in_order(pair: tuple[str, str]) -> tuple[str, str]:
    return min(pair), max(pair)


def base_form(word: str) -> str:
    return str(_reader().morphy(word.lower()) or word.lower())
