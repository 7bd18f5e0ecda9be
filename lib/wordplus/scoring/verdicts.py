"""From paired contrasts to verdicts on the paper's claims, by the rules in docs/protocol.md."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import yaml

from wordplus.scoring.results import Comparison
from wordplus.scoring.scoreboard import with_sides
from wordplus.scoring.uncertainty import FEWEST_GROUPS
from wordplus.storage import paths

SUPPORTS, CONTRADICTS, UNCLEAR = "supports", "contradicts", "unclear"


def judge_cells(cells: pd.DataFrame, smallest: float) -> pd.DataFrame:
    """Widen each contrast's interval for their number, and add its `status` under its `expect` column."""
    rows = []
    for cell in cells.to_dict("records"):
        comparison = Comparison(*(cell[name] for name in ("difference", "error", "df", "n", "total", "seeds")))
        bound = np.nan_to_num(cell.get("bound", 2), nan=2)  # no difference of two scores is larger
        low, high = replace(comparison, bounds=(-bound, bound)).interval_at(1 - 0.05 / len(cells))
        sign = 1 if cell["expect"].endswith("gain") else -1
        least, most = sorted([sign * low, sign * high])
        shown, ruled_out = least > 0 and sign * cell["difference"] >= smallest, most < smallest
        agrees = ruled_out if cell["expect"].startswith("no ") else shown
        status = SUPPORTS if agrees else CONTRADICTS if shown or ruled_out else UNCLEAR
        if cell["n"] < FEWEST_GROUPS or cell.get("groups", cell["n"]) < FEWEST_GROUPS:  # format 1 counted no groups
            low, high, status = np.nan, np.nan, UNCLEAR
        rows.append(cell | {"low": low, "high": high, "status": status})
    return pd.DataFrame(rows, columns=list(dict.fromkeys([*cells, "low", "high", "status"])))


def verdict(statuses: Sequence[str]) -> str:
    supporting, contradicting = statuses.count(SUPPORTS), statuses.count(CONTRADICTS)
    if not statuses:
        return "not testable here"
    if supporting and contradicting:
        return "depends"
    if 2 * max(supporting, contradicting) > len(statuses):
        return "holds" if supporting else "fails"
    return "inconclusive"


def _selected(contrasts: pd.DataFrame, test: dict[str, Any]) -> pd.DataFrame:
    wanted = {key: value if isinstance(value, list) else [value] for key, value in test.items() if key != "expect"}
    return contrasts[contrasts.reindex(columns=list(wanted)).isin(wanted).all(axis=1)].assign(expect=test["expect"])


def judge_claims(contrasts: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each claim, with its weakest and strongest effect; and a row for each cell."""
    claims, all_cells, contrasts = [], [], with_sides(contrasts)
    for claim in yaml.safe_load(paths.bundled("data", "claims.yaml").read_bytes()):
        cells = judge_cells(pd.concat(_selected(contrasts, test) for test in claim["tests"]), claim["smallest"])
        statuses, ordered = cells["status"].tolist(), cells.dropna(subset="low").sort_values("difference")
        effects = [
            f"{cell['difference']:+.3f} [{cell['low']:+.3f}, {cell['high']:+.3f}]"
            for cell in ordered.to_dict("records")
        ] or [""]
        claims.append(
            {"claim": claim["claim"], "says": claim["says"], "verdict": verdict(statuses)}
            | {"for/against/unclear": "/".join(str(statuses.count(one)) for one in (SUPPORTS, CONTRADICTS, UNCLEAR))}
            | {"lowest effect": effects[0], "highest effect": effects[-1], "stand-in": claim.get("stand_in", "")}
        )
        all_cells += [{"claim": claim["claim"]} | cell for cell in cells.to_dict("records")]
    return pd.DataFrame(claims), pd.DataFrame(all_cells)
