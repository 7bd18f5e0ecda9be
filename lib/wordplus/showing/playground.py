"""Notebook 09's widgets. Each wraps a plain function that draws one state."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
import pandas as pd

from wordplus.contextual.contexts import parse
from wordplus.contextual.pairs import read_pairs
from wordplus.contextual.signals import cosines_by_layer
from wordplus.contextual.standardising import Standardiser
from wordplus.contextual.transformer import Transformer
from wordplus.errors import InputError
from wordplus.showing import plots
from wordplus.static.model import Model
from wordplus.static.space import Space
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


def neighbours_widget(model: Model, word: str) -> Any:
    model = model.head(_MOST_WORDS)

    def draw(word: str) -> None:
        kinds = {"typical (target·target)": "target", "topical (target·context)": "context"}
        lists = {kind: model.neighbours(word.strip(), among=among).index for kind, among in kinds.items()}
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
        space, terms = self.space(position, remove_pc), analogy.split()
        if len(terms) != 3:
            raise InputError("An analogy is three words, such as: man king woman")
        a, b, c = terms
        print(f"near {word}: {', '.join(space.neighbours(word.strip(), 8).index)}")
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


def example(language: str) -> list[str]:
    first = read_pairs(f"examples-{language}").iloc[0]
    return [re.sub("</?strong>", "*", first[column]) for column in ("context1", "context2")]


@cache
def _prepared() -> tuple[Transformer, dict[str, Standardiser]]:
    encoder = Transformer(precision="float32")
    encoder.network()
    return encoder, {language: Standardiser.fit(encoder, language) for language in LANGUAGES}


class Comparer:
    def __init__(self) -> None:
        self.encoder, self.standardisers = _prepared()

    def draw(self, language: str, first: str, second: str) -> None:
        if first.count("*") != 4 or second.count("*") != 4:
            raise InputError("Put stars around exactly two words in each sentence, as in: the *bank* of the *river*")
        contexts = [parse(re.sub(r"\*(.*?)\*", r"<strong>\1</strong>", text)) for text in (first, second)]
        cosines = cosines_by_layer(self.standardisers[language](self.encoder.by_layer(contexts)))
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
            first.value, second.value = example(change["new"])

        language.observe(switch, "value")
        return _live(self.draw, language=language, first=first, second=second)
