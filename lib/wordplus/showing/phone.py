"""A finished figure, laid out again for a phone: narrow, with its panels one above another."""

import copy
import io
import textwrap
from typing import Any

import matplotlib.pyplot as plt

_LEAST_WIDTH = 3.9  # inches, at which a phone shows the labels at about their printed size
_PANEL_WIDTH = 2.5
_DPI = 130


def png(figure: Any) -> bytes:
    drawn = io.BytesIO()
    stacked(figure).savefig(drawn, format="png", dpi=_DPI, metadata={"Software": None})
    return drawn.getvalue()


def stacked(original: Any) -> Any:
    figure = copy.deepcopy(original)
    plt.close(figure)  # or a notebook would show the copy too
    panels, title = figure.axes, " ".join(figure.get_suptitle().split())
    labels = panels[0].yaxis.get_tightbbox()
    width = max(_LEAST_WIDTH, _PANEL_WIDTH + (labels.width / figure.dpi if labels else 0))
    heights = [panel.get_position().height * figure.get_figheight() + 0.7 for panel in panels]
    for panel, place in zip(panels, figure.add_gridspec(len(panels), 1), strict=True):
        panel.set_subplotspec(place)
        panel.tick_params(labelleft=True)
        panel.set_ylabel(panels[0].get_ylabel())
        panel.set_xlabel(textwrap.fill(panel.get_xlabel(), 34))
    lines = textwrap.wrap(title, int(9.5 * width))
    if lines:
        figure.suptitle("\n".join(lines), fontweight="bold", fontsize=11)
    legend_rows = sum(_one_entry_a_line(figure, legend) for legend in list(figure.legends))
    figure.set_size_inches(width, sum(heights) + 0.22 * (len(lines) + legend_rows))
    return figure


def _one_entry_a_line(figure: Any, legend: Any) -> int:
    names = [text.get_text() for text in legend.get_texts()]
    figure.legends.remove(legend)  # a copied legend's own remove() acts on the original figure
    figure.legend(legend.legend_handles, names, loc="outside lower center", frameon=False)
    return len(names)
