"""A lesson's first step."""

import re

import pandas as pd
from IPython import get_ipython

from wordplus.running import parameters
from wordplus.storage import provenance


def _with_whole_intervals(table: pd.DataFrame) -> str:
    return re.sub(r"(\[[-+]?\d\.\d+,) ", r"\1&nbsp;", table._repr_html_())


def set_up() -> None:
    """Have pandas show three decimals, whole cells, and words as text. Under plain papermill, type the parameters."""
    pd.set_option("display.precision", 3, "display.max_colwidth", 120, "display.width", 200, "display.max_columns", 30)
    pd.set_option("display.html.use_mathjax", False, "display.max_rows", 100)
    if formatter := getattr(get_ipython(), "display_formatter", None):
        formatter.formatters["text/html"].for_type(pd.DataFrame, _with_whole_intervals)
    variables = get_ipython().user_ns if get_ipython() else {}
    # papermill puts its own cell after the parameters cell. There `-p seeds 1,2` is text, and `-p seeds 1` a number.
    cells = variables.get("In", [])
    if len(cells) > 2 and cells[2].startswith("# Parameters") and not provenance.job_folder():
        known = parameters.declared(cells[1])
        for name, given in parameters.declared(cells[2]).items():
            if name in known and not isinstance(given.default, list | dict):
                variables[name] = parameters.from_command_line(name, str(given.default), known[name])
