"""The time from a change in each of the playground's widgets to its finished answer, picture included."""

import io
from contextlib import redirect_stdout
from time import perf_counter
from unittest.mock import patch

import matplotlib.pyplot as plt
import pandas as pd

import wordplus as wp
from wordplus.showing import playground

WORDS = ["ship", "river", "king", "song", "war", "school", "horse", "city", "doctor"]


def render():
    plt.gcf().savefig(io.BytesIO(), format="png", bbox_inches="tight")
    plt.close("all")


def measure(trial):
    model = wp.load_model("wikipedia-narrow")
    box = playground.neighbours_widget(model, "teacher").children[0]
    bert = wp.Transformer(precision="float32")
    first, second = playground.example("en")
    changes = {
        "neighbours": lambda k: box.set_trait("value", WORDS[k]),
        "map of nine words": lambda k: playground.show_map(model, k / 4 - 1, " ".join(WORDS)),
        "slider, removing a component": lambda k: playground.show_mix(
            model, k / 10, False, True, WORDS[k], "man king woman"
        ),
        "two sentences": lambda k: playground.show_layers(bert, "en", f"{first} {WORDS[k]}", second),
    }
    rows = []
    with patch.object(plt, "show", render), redirect_stdout(io.StringIO()):
        playground.show_layers(bert, "en", first, second)  # loads the model
        for widget, change in changes.items():
            for k in range(2 if trial else len(WORDS)):
                started = perf_counter()
                change(k)
                rows.append({"widget": widget, "seconds": perf_counter() - started})
    seconds = pd.DataFrame(rows).groupby("widget", sort=False)["seconds"]
    return seconds.agg(**{"changes": "size", "median seconds": "median", "most seconds": "max"}).reset_index()
