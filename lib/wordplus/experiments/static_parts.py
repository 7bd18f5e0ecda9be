"""Where the two papers meet: our own static vectors as parts of a JUSTMasters ensemble, in each of their views."""

import warnings
from collections.abc import Sequence
from typing import Any

import pandas as pd

from wordplus.contextual.catalogue import FIRST_WEIGHT, SECOND_WEIGHT, finnish_stand_in
from wordplus.contextual.encoders import Encoder, StaticEncoder
from wordplus.contextual.systems import Ensemble
from wordplus.experiments.in_context import scorable
from wordplus.experiments.languages import FASTTEXT_SETTINGS, VIEWS
from wordplus.scoring.context_scores import contrast_rows, score_rows
from wordplus.scoring.scoreboard import Tables, sides
from wordplus.static.opening import open_models
from wordplus.static.pretrained import pretrained

WORDS, SUBWORDS = "our words", "our subwords"


class StaticParts:
    """Notebook 13's two models of a corpus, beside the best published part that can be had for the language.

    That is spaCy's subword vectors, or in Finnish, where the paper's first part is a transformer, XLM-R base.
    """

    def __init__(self, corpus: str | Sequence[str], language: str, precision: str = "auto", **settings: Any) -> None:
        self.language = language
        options: dict[str, Any] = FASTTEXT_SETTINGS | settings
        self.models = {
            name: open_models(corpus=corpus, seeds=[1], subwords=name == SUBWORDS, **options)[0]
            for name in (WORDS, SUBWORDS)
        }
        self.published: Encoder = (
            finnish_stand_in(precision) if language == "fi" else StaticEncoder(pretrained(f"spacy-{language}"), "spaCy")
        )

    def systems(self, view: str = "target", normalise: bool = False) -> list[Ensemble]:
        """The two-part ensembles, with the closest to the paper's first. Then our parts alone."""
        words, subwords = (StaticEncoder(model.view(view), name) for name, model in self.models.items())
        joined: list[tuple[Encoder, Encoder]] = [(words, self.published), (words, subwords)]
        if self.language == "fi":
            joined = [(self.published, words), (self.published, subwords), (words, subwords)]
        return [
            Ensemble([(FIRST_WEIGHT, a), (SECOND_WEIGHT, b)], normalise=normalise, name=f"{a.name} + {b.name}")
            for a, b in joined
        ] + [Ensemble([(1, part)], name=part.name) for part in (words, subwords)]

    def stand_in(self) -> Ensemble:
        return self.systems()[0]

    def compare(self, pairs: pd.DataFrame) -> Tables:
        """Each system as the paper joins it. Then each view at length 1, so that a view's length sets no weight."""
        scores, contrasts, about = [], [], {"language": self.language}
        with warnings.catch_warnings(action="ignore"):  # unknown words show in the rows of the parts alone
            for system in [*self.systems(), Ensemble([(1, self.published)], name=self.published.name)]:
                scores += score_rows(system.predict(pairs), pairs, **about, system=system.name, view="target, unscaled")
            by_view = {view: {one.name: one.predict(pairs) for one in self.systems(view, True)} for view in VIEWS}
        for view, predicted in by_view.items():
            for name, own in predicted.items():
                scores += score_rows(own, pairs, **about, system=name, view=view)
                if view != "target":
                    labels = about | {"system": name} | sides(view, "target")
                    contrasts += contrast_rows(own, by_view["target"][name], pairs, **labels)
        return Tables(scorable(scores, pairs), scorable(contrasts, pairs))
