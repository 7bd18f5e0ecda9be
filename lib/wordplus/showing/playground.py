"""Notebook 09's widgets. Each wraps a plain function that shows one state."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from functools import lru_cache
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.utils.capture import capture_output
from scipy.linalg import orthogonal_procrustes

from wordplus.contextual.contexts import parse
from wordplus.contextual.pairs import read_pairs
from wordplus.contextual.standardising import Standardiser
from wordplus.contextual.systems.signals import cosines_by_layer
from wordplus.contextual.transformer import Transformer
from wordplus.errors import InputError, suggestion
from wordplus.showing import word_maps
from wordplus.static.model import Model
from wordplus.static.space import unit
from wordplus.storage import progress
from wordplus.storage.downloads import LANGUAGES

_STARRED = re.compile(r"\*+([^*\s][^*]*)\*+")  # one star, or two as in Markdown's **bold**
_dial = lru_cache(maxsize=3)(Model.dial)
_view = lru_cache(maxsize=2)(Model.view)
_standardiser = lru_cache(Standardiser.fit)


@contextmanager
def _politely() -> Iterator[None]:
    """A slip in typing gets its message without a traceback."""
    try:
        yield
    except InputError as error:
        print(error)


def _box(label: str, text: str) -> Any:
    return ipywidgets.Text(text, description=label, continuous_update=False, layout={"width": "90%"})


def _live(show: Callable[..., None], subject: object, **controls: Any) -> Any:
    def draw() -> None:
        quiet = copy_context()
        quiet.run(progress.hidden.set, True)
        quiet.run(show, subject, **{name: control.value for name, control in controls.items()})

    # The first state is handed over whole. If the widget captured it, papermill could miss the cell's end, and hang.
    with capture_output(stderr=False) as first:
        draw()
    text = {"output_type": "stream", "name": "stdout", "text": first.stdout}
    figures = [{"output_type": "display_data", "data": one.data, "metadata": one.metadata} for one in first.outputs]
    output = ipywidgets.Output(outputs=[text, *figures])
    redraw = output.capture(clear_output=True, wait=True)(lambda change: draw())
    for control in controls.values():
        control.observe(redraw, "value")
    print("If no controls appear below, as after reopening the notebook, run all the cells again.")
    return ipywidgets.VBox([*controls.values(), output])


def _typed(text: str) -> list[str]:
    """Commas and stars, which the other boxes teach people to type, are no part of a word."""
    return re.findall(r"[^\s,*]+", text)


def _one_word(text: str) -> str:
    words = _typed(text)
    if len(words) != 1:
        raise InputError("Type one word, such as teacher, and press Enter. This model knows single words only.")
    return words[0]


@_politely()
def show_neighbours(model: Model, word: str) -> None:
    kinds = {"typical (target·target)": "target", "topical (target·context)": "context"}
    lists = {kind: model.neighbours(_one_word(word), among=among).index for kind, among in kinds.items()}
    print(pd.DataFrame(lists).to_string(index=False, col_space=26))


def neighbours_widget(model: Model, word: str) -> Any:
    return _live(show_neighbours, model, word=_box("word", word))


def _points(model: Model, beta: float, words: list[str]) -> word_maps.Points:
    dial = _dial(model, beta)
    return word_maps.flatten(unit(dial.query.lookup(words)) @ unit(dial.answer.lookup(words)).T)


@_politely()
def show_map(model: Model, beta: float, words: str) -> None:
    typed = list(dict.fromkeys(_typed(words)))
    if len(typed) > word_maps.MOST_WORDS:
        raise InputError(f"A map holds up to {word_maps.MOST_WORDS} words, not {len(typed)}.")
    known = []
    for word in typed:
        if model.vocabulary.find(word) is None:
            print(f"{word!r} is not in the vocabulary, so it is left out.{suggestion(word, model.words)}")
        else:
            known.append(word)
    if len(known) < 3:
        raise InputError("Type at least three words that the model knows, with spaces between them.")
    print(f"near {known[0]}:", ", ".join(_dial(model, beta).neighbours(known[0], 8).index))
    points = _points(model, beta, known)
    turn, _ = orthogonal_procrustes(points, _points(model, 1, known))  # so that the words glide as the dial turns
    word_maps.draw(points @ turn, known, f"The dial at {beta:g} (-1 is topical, and 1 is typical)")
    plt.show()


def map_widget(model: Model, words: str) -> Any:
    dial = ipywidgets.FloatSlider(1, min=-1, max=1, step=0.25, description="dial", continuous_update=False)
    return _live(show_map, model, beta=dial, words=_box("words", words))


@_politely()
def show_mix(model: Model, position: float, align: bool, remove_pc: bool, word: str, analogy: str) -> None:
    target, context = model.target, model.context
    if align:
        target = _view(model, "centred target").vectors
        context = _view(model, "aligned sum").vectors - target
    space = model.space_of((1 - position) * target + position * context)
    if remove_pc:
        space = space.remove_pcs(1)
    word = _one_word(word)
    print(f"near {word}:", ", ".join(space.neighbours(word, 8).index))
    if len(_typed(analogy)) != 3:
        raise InputError("An analogy is three words, such as: man king woman")
    a, b, c = _typed(analogy)
    print(f"{a} is to {b} as {c} is to:", ", ".join(space.analogy(a, b, c, 3).index))


def mix_widget(model: Model, word: str, analogy: str) -> Any:
    return _live(
        show_mix,
        model,
        position=ipywidgets.FloatSlider(0, min=0, max=1, step=0.1, description="context", continuous_update=False),
        align=ipywidgets.Checkbox(False, description="align the matrices first"),
        remove_pc=ipywidgets.Checkbox(False, description="remove the first component"),
        word=_box("word", word),
        analogy=_box("analogy", analogy),
    )


def example(language: str) -> list[str]:
    first = read_pairs(f"examples-{language}").iloc[0]
    return [re.sub("</?strong>", "*", text) for text in first[["context1", "context2"]]]


@_politely()
def show_layers(encoder: Transformer, language: str, first: str, second: str) -> None:
    curves = {}
    for number, text in enumerate([first, second], 1):
        marked, count = _STARRED.subn(r"<strong>\1</strong>", text)
        if count != 2:
            raise InputError("Put stars around exactly two words in each sentence, as in: the *bank* of the *river*")
        context = parse(marked)
        states = encoder.by_layer([context])
        for word, vector in zip(context.words, states[0], strict=True):
            if np.isnan(vector).any():
                raise InputError(f"Multilingual BERT cannot read {word!r}: it has no pieces for it. Try another word.")
        name = f"sentence {number}: {', '.join(context.words)}"
        curves[name] = cosines_by_layer(_standardiser(encoder, language)(states))[:, 0]
        print(f"At the last layer, {curves[name][-1]:.2f} for {name}")
    axes = pd.DataFrame(curves).plot(style=["o-", "s-"], figsize=(7, 3.6))
    axes.set(xlabel="layer", ylabel="standardised cosine", title="The two words' similarity, layer by layer")
    plt.show()


def sentences_widget(encoder: Transformer) -> Any:
    language = ipywidgets.Dropdown(options=LANGUAGES, description="language")
    first, second = map(_box, ["first", "second"], example("en"))

    def switch(change: dict[str, str]) -> None:
        if [first.value, second.value] == example(change["old"]):  # anything typed stays
            with first.hold_trait_notifications(), second.hold_trait_notifications():
                first.value, second.value = example(change["new"])

    language.observe(switch, "value")
    return _live(show_layers, encoder, language=language, first=first, second=second)
