"""The study's figures. Each title states a conclusion, which a test asserts against the table that is drawn."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from wordplus.errors import require_choice
from wordplus.showing import adaptive_study, context_study, language_study, mirror_study, plots, static_study
from wordplus.showing.plots import curves, dots

PAPERS_RATIO = 0.7 / 0.65
RANK = "rank of the rarest word"
GAIN = "sum \N{MINUS SIGN} target"


class Figure(NamedTuple):
    title: str
    table: Callable[[], pd.DataFrame]
    draw: Callable[[pd.DataFrame], Any]


def spectra(table: pd.DataFrame, panels: str, dimensions: int) -> Any:
    """Each component's share on logarithmic axes, with a line at an even share."""
    drawn = curves(table, "component", "share of the squared length", "view", panels, True, 1 / dimensions)
    for axes in drawn:
        plots.log_axis(axes, "y")
    return drawn


def layer_curves(layers: pd.DataFrame) -> None:
    """A figure for each model in a table of scores by layer."""
    if len(layers):
        for name, rows in layers.groupby("model"):
            curves(rows, "layer", "score", hue="form", panels="subtask")
            plots.show(f"layers-{name}", f"Score by layer of {name}")


def _ratios(table: pd.DataFrame) -> Any:
    drawn = curves(table, "ratio", "subtask 2", hue="parts", panels="language", log=True, reference=None)
    for axes in drawn:
        axes.axvline(PAPERS_RATIO, color="0.3", linewidth=1, linestyle="--")
    return drawn


FIGURES = {
    "headline": Figure(
        "The sum gains on places and related words, and loses on grammar and strict similarity",
        static_study.headline,
        partial(dots, y="task", label="gain of the sum", hue="text", panels="rival"),
    ),
    "speed": Figure(
        "On 17M tokens and two threads, training is over four times as fast as gensim's",
        static_study.training_times,
        partial(dots, y="window", label="seconds (range of the timed runs)", hue="trainer"),
    ),
    "views": Figure(
        "The sum leads on places, STS 2013 and related words, and concatenation on grammar",
        static_study.view_contrasts,
        partial(dots, y="contrast", label="difference", panels="benchmark"),
    ),
    "typical-topical": Figure(
        "Within-matrix terms favour words of one type, and cross terms words of one topic",
        static_study.term_contrasts,
        partial(dots, y="benchmark", label="within-matrix term − cross terms", hue="text", panels="contrast"),
    ),
    "spectrum": Figure(
        "One direction dominates each matrix, and the sum cancels most of it",
        static_study.spectrum,
        partial(spectra, panels="preset", dimensions=300),
    ),
    "pc-removal": Figure(
        "On analogies, removing the first component helps target vectors a little, and never helps the sum",
        static_study.pc_removal,
        partial(dots, y="text", label="gain from the removal", hue="contrast", panels="benchmark"),
    ),
    "replication": Figure(
        "On the four large corpora, the sum leads on places and STS 2013, and trails on grammar",
        static_study.replication,
        partial(dots, y="text", label="score", hue="view", panels="benchmark"),
    ),
    "baselines": Figure(
        "spaCy's vectors lead on Google's analogies and related words, and our sum on STS 2013",
        static_study.baselines,
        partial(dots, y="view", label="score", panels="benchmark"),
    ),
    "gain": Figure(
        "Centring explains part of the gain on MEN, but little of that on semantic analogies",
        static_study.gains,
        partial(dots, y="text", label="difference", hue="contrast", panels="benchmark"),
    ),
    "sensitivity": Figure(
        "With the author's settings, the sum gains far more on analogies, and loses on two sets of sentences",
        static_study.sensitivity,
        partial(dots, y="benchmark", label=GAIN, hue="text", panels="preset"),
    ),
    "settings": Figure(
        "The sum gains on grammar only with a one-sided or a very wide window",
        static_study.gains_by_setting,
        partial(dots, y="setting", label="difference", hue="contrast", panels="benchmark"),
    ),
    "size": Figure(
        "With more text the gain on MEN shrinks, towards what centring does not explain",
        static_study.gains_by_size,
        partial(curves, x="tokens", label="difference", hue="contrast", panels="benchmark", log=True),
    ),
    "frequency": Figure(
        "By the paper's rule, the rarest words gain least on places, and frequent words lose most on grammar",
        static_study.gains_by_frequency,
        partial(curves, x=RANK, label=GAIN, hue="text", panels="benchmark", log=True),
    ),
    "adaptive": Figure(
        "Target vectors from the adaptive preset beat gensim's on grammar and sentences, and never clearly lose",
        adaptive_study.gains_from_settings,
        partial(dots, y="task", label="adaptive − gensim's defaults", hue="text"),
    ),
    "second-matrix": Figure(
        "With little text the second matrix costs much grammar; with more it costs little, and gains on places",
        adaptive_study.gains_from_second_matrix,
        partial(dots, y="task", label="weighted concat − the same model's target vectors", hue="text"),
    ),
    "mirror": Figure(
        "Discarding directions loses on grammar, even at random, and does not give the sum's gain on places",
        mirror_study.effects,
        partial(dots, y="first", label="gain over centred target", hue="text", panels="benchmark"),
    ),
    "dial": Figure(
        "Turning the dial up favours words of one kind; relatedness is best near the sum",
        mirror_study.dial,
        partial(curves, x="beta", label="gain over the sum", hue="text", panels="benchmark"),
    ),
    "languages": Figure(
        "With subwords, the sum loses about as much on grammar in Croatian as in English",
        language_study.sum_on_equal_text,
        partial(dots, y="language", label="centred sum − centred target", hue="model", panels="test"),
    ),
    "layers": Figure(
        "The last layer is not the best, and standardising helps most where raw cosines collapse",
        context_study.english_layers,
        partial(curves, x="layer", label="subtask 2, English", hue="form", panels="model"),
    ),
    "layers-by-language": Figure(
        "Changes in similarity show best in the upper layers, usually short of the last",
        context_study.layers_by_language,
        partial(curves, x="layer", label="subtask 1, standardised", hue="model", panels="language"),
    ),
    "justmasters": Figure(
        "The ensemble gains little over BERT large alone, and nothing over equal weights",
        context_study.paper_against_parts,
        partial(dots, y="rival", label="lead of JUSTMasters in English", panels="subtask"),
    ),
    "static-parts": Figure(
        "No view makes a clearly better part than the target vectors",
        context_study.static_views,
        partial(dots, y="language", label="gain over the target vectors on subtask 2", hue="first"),
    ),
    "parts": Figure(
        "In every language, one model alone comes close to 'best' on at least one subtask",
        partial(context_study.parts, "best"),
        partial(dots, y="part", label="lead of best over that model alone", panels="subtask"),
    ),
    "ratios": Figure(
        "Scores are flat around 0.7 : 0.65, with or without scaling the parts", context_study.ratios, _ratios
    ),
    "ablations": Figure(
        "Removing stop words hurts; of the features, only edit distance adds anything",
        context_study.ablations,
        partial(dots, y="without", label="change in score without it", panels="subtask"),
    ),
    "systems": Figure(
        "Our system 'pair' scores above the baseline in seven tests of eight, and below it on Finnish subtask 1",
        context_study.main_systems,
        partial(dots, y="language", label="score", hue="system", panels="subtask"),
    ),
    "compute": Figure(
        "On subtask 2, the highest scores take about four to five times the baseline's arithmetic",
        context_study.scores_by_cost,
        partial(curves, x="GFLOP per word piece", label="subtask 2", hue="system", panels="language", reference=None),
    ),
    "usages": Figure(
        "Our system 'usage', which learned from labels, is ahead of the best multilingual layer, which did not",
        context_study.usage_gains,
        partial(dots, y="set", label="usage − best single layer, with its 95% interval", hue="metric"),
    ),
    "signals": Figure(
        "Any layer can rate two words (SCWS), but deeper ones tell senses apart (WiC)",
        context_study.signals,
        partial(dots, y="signal", label="Pearson", panels="set"),
    ),
}


def study_figure(name: str) -> None:
    """Draw one of the study's figures from the published tables."""
    require_choice("figure", name, FIGURES)
    title, table, draw = FIGURES[name]
    draw(table())
    plots.show(f"study-{name}", title)
