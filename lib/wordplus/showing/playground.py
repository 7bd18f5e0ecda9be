"""Notebook 09's widgets. Each wraps a plain function that draws one state."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import orthogonal_procrustes

from wordplus.contextual.contexts import parse
from wordplus.contextual.pairs import read_pairs
from wordplus.contextual.signals import cosines_by_layer
from wordplus.contextual.standardising import Standardiser
from wordplus.contextual.transformer import Transformer
from wordplus.errors import InputError, suggestion
from wordplus.showing import plots, word_maps
from wordplus.static.model import Model
from wordplus.static.space import Space, unit
from wordplus.storage import progress
from wordplus.storage.downloads import LANGUAGES

_MOST_WORDS = 50_000  # keeps every answer well under a second


def _text(label: str, value: str) -> Any:
    return ipywidgets.Text(value, description=label, continuous_update=False, layout={"width": "90%"})


def _live(draw: Callable[..., None], **controls: Any) -> Any:
    def politely(**values: Any) -> None:
        try:
            draw(**values)
        except InputError as error:
            print(error)

    return ipywidgets.VBox([*controls.values(), ipywidgets.interactive_output(politely, controls)])


def _typed_words(text: str) -> list[str]:
    """Commas and stars, which the other boxes teach people to type, are no part of a word."""
    return re.sub(r"[,*]", " ", text).split()


def _one_word(text: str) -> str:
    words = _typed_words(text)
    if len(words) != 1:
        hint = f" This model knows single words only, so try {words[-1]}." if words else ""
        raise InputError(f"Type one word, such as teacher, and press Enter.{hint}")
    return words[0]


def neighbours_widget(model: Model, word: str) -> Any:
    model = model.head(_MOST_WORDS)

    def draw(word: str) -> None:
        kinds = {"typical (target·target)": "target", "topical (target·context)": "context"}
        lists = {kind: model.neighbours(_one_word(word), among=among).index for kind, among in kinds.items()}
        print(pd.DataFrame(lists).to_string(index=False, col_space=26))

    return _live(draw, word=_text("word", word))


class Mixer:
    def __init__(self, model: Model, mapped: Sequence[str]) -> None:
        self.model = model.head(_MOST_WORDS)
        self.mapped = [word for word in mapped if word in self.model.view("target")]

    def space(self, position: float, remove_pc: bool) -> Space:
        mixed = self.model.space_of((1 - position) * self.model.target + position * self.model.context)
        return mixed.remove_pcs(1) if remove_pc else mixed

    def draw(self, position: float, remove_pc: bool, word: str, analogy: str) -> None:
        space, terms = self.space(position, remove_pc), _typed_words(analogy)
        if len(terms) != 3:
            raise InputError("An analogy is three words, such as: man king woman")
        a, b, c = terms
        print(f"near {word}: {', '.join(space.neighbours(_one_word(word), 8).index)}")
        print(f"{a} is to {b} as {c} is to: {', '.join(space.analogy(a, b, c, 3).index)}")
        if len(self.mapped) > 2:
            title = f"{1 - position:.1f} × target + {position:.1f} × context"
            plots.word_map(space, self.mapped).set_title(title + ", without its first component" * remove_pc)
            plt.show()

    def widget(self, word: str, analogy: Sequence[str]) -> Any:
        return _live(
            self.draw,
            position=ipywidgets.FloatSlider(0, min=0, max=1, step=0.1, description="context", continuous_update=False),
            remove_pc=ipywidgets.Checkbox(False, description="remove the first component"),
            word=_text("word", word),
            analogy=_text("analogy", " ".join(analogy)),
        )


class DialMap:
    """The user's own words on a map, as the mirror's dial turns from topical to typical."""

    def __init__(self, model: Model) -> None:
        self.model = model.head(_MOST_WORDS)
        self._dial = lru_cache(maxsize=3)(self.model.dial)

    def similarities(self, beta: float, words: Sequence[str]) -> NDArray[np.float32]:
        dial = self._dial(beta)
        asked, answering = (unit(np.array([space[word] for word in words])) for space in (dial.query, dial.answer))
        return np.asarray(asked @ answering.T)

    def draw(self, beta: float, words: str) -> None:
        typed = list(dict.fromkeys(_typed_words(words)))
        known = [word for word in typed if self.model.vocabulary.find(word) is not None]
        for word in [word for word in typed if word not in known][:3]:
            print(f"{word!r} is not in the vocabulary, so it is left out.{suggestion(word, self.model.words)}")
        if len(known) < 3:
            raise InputError("Type at least three words that the model knows, with spaces between them.")
        print(f"near {known[0]}: {', '.join(self._dial(beta).neighbours(known[0], 8).index)}")
        points, reference = (word_maps.flatten(self.similarities(one, known)) for one in (beta, 1))
        facing = points @ orthogonal_procrustes(points, reference)[0]  # so that the words glide as the dial turns
        kind = {-1.0: "topical", 0.0: "the sum", 1.0: "typical"}.get(beta, "in between")
        word_maps.draw(facing, known).set_title(f"The dial at {beta:g}: {kind}")
        plt.show()

    def widget(self, words: Sequence[str]) -> Any:
        dial = ipywidgets.FloatSlider(1, min=-1, max=1, step=0.25, description="dial", continuous_update=False)
        return _live(self.draw, beta=dial, words=_text("words", " ".join(words)))


def example(language: str) -> list[str]:
    first = read_pairs(f"examples-{language}").iloc[0]
    return [re.sub("</?strong>", "*", first[column]) for column in ("context1", "context2")]


@cache
def _prepared() -> tuple[Transformer, dict[str, Standardiser]]:
    with progress.bar("Loading multilingual BERT. The first time, this downloads 670 MB."):
        encoder = Transformer(precision="float32")
        encoder.network()
        return encoder, {language: Standardiser.fit(encoder, language) for language in LANGUAGES}


class Comparer:
    def __init__(self) -> None:
        self.encoder, self.standardisers = _prepared()

    def draw(self, language: str, first: str, second: str) -> None:
        first, second = (re.sub(r"\*+", "*", text) for text in (first, second))  # as in Markdown's **bold**
        if first.count("*") != 4 or second.count("*") != 4:
            raise InputError("Put stars around exactly two words in each sentence, as in: the *bank* of the *river*")
        contexts = [parse(re.sub(r"\*(.*?)\*", r"<strong>\1</strong>", text)) for text in (first, second)]
        states = self.encoder.by_layer(contexts)
        for word, vector in zip([*contexts[0].words, *contexts[1].words], states[0], strict=True):
            if np.isnan(vector).any():
                raise InputError(f"Multilingual BERT cannot read {word!r}: it has no pieces for it. Try another word.")
        cosines = cosines_by_layer(self.standardisers[language](states))
        names = [f"{k}: {', '.join(context.words)}" for k, context in enumerate(contexts, 1)]
        print(f"At the last layer: {cosines[-1, 0]:.2f} for sentence {names[0]}; {cosines[-1, 1]:.2f} for {names[1]}")
        table = pd.DataFrame(cosines, columns=names).reset_index(names="layer")
        (axes,) = plots.curves(
            table.melt("layer", None, "sentence", "score"), "layer", "standardised cosine", "sentence"
        )
        axes.set_title("The two words' similarity, layer by layer")
        plt.show()

    def widget(self) -> Any:
        language = ipywidgets.Dropdown(options=LANGUAGES, description="language")
        first, second = (_text(label, text) for label, text in zip(("first", "second"), example("en"), strict=True))

        def switch(change: dict[str, str]) -> None:
            if [first.value, second.value] == example(change["old"]):  # anything typed stays
                with first.hold_trait_notifications(), second.hold_trait_notifications():
                    first.value, second.value = example(change["new"])

        language.observe(switch, "value")
        return _live(self.draw, language=language, first=first, second=second)
