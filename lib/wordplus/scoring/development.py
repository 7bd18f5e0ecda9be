"""Data on which to develop a system for words in context, apart from CoSimLex.

SCWS and WiC give each word a sentence of its own. The two are joined here, so that both words share a context.
"""

import pandas as pd

from wordplus.contextual.pairs import read_pairs
from wordplus.errors import require_choice
from wordplus.scoring.benchmark_files import pair_key
from wordplus.storage.downloads import fetch_file
from wordplus.storage.table_cells import read_lines

_REACH = 20  # tokens kept on each side of an SCWS target, which gives contexts about as long as CoSimLex's


def _marked(tokens: list[str], position: int) -> str:
    before, after = tokens[max(0, position - _REACH) : position], tokens[position + 1 : position + 1 + _REACH]
    return " ".join([*before, f"<strong>{tokens[position]}</strong>", *after])


def _scws() -> list[tuple[str, str, float]]:
    """Pairs of one word with itself are left out: WiC covers those."""

    def side(text: str) -> str:
        before, _, rest = text.partition("<b>")
        word, _, after = rest.partition("</b>")
        return _marked([*before.split(), word.strip(), *after.split()], len(before.split()))

    rows = [line.split("\t") for line in read_lines(fetch_file("scws/ratings.txt")) if line]
    differing = [row for row in rows if row[1].lower() != row[3].lower()]
    return [(pair_key(row[1], row[3]), f"{side(row[5])} . {side(row[6])}", float(row[7])) for row in differing]


def _wic() -> list[tuple[str, str, float]]:
    lines, labels = (read_lines(fetch_file(f"wic/train/train.{part}.txt")) for part in ("data", "gold"))
    records = []
    for line, label in zip(filter(None, lines), filter(None, labels), strict=True):
        word, _, positions, *sentences = line.split("\t")
        sides = [_marked(text.split(), int(at)) for text, at in zip(sentences, positions.split("-"), strict=True)]
        records.append((word, " ".join(sides), float(label.strip() == "T")))
    return records


def _examples() -> list[tuple[str, str, float]]:
    rows = read_pairs("examples-en").to_dict("records")
    return [(pair_key(row["word1"], row["word2"]), row[f"context{k}"], row[f"sim{k}"]) for row in rows for k in (1, 2)]


def read_development(name: str, size: int) -> pd.DataFrame:
    """A fixed subsample of "scws", "wic" or "examples", as `group`, a marked `context` and `gold`."""
    readers = {"scws": _scws, "wic": _wic, "examples": _examples}
    require_choice("development set", name, readers)
    table = pd.DataFrame(readers[name](), columns=["group", "context", "gold"])
    return table.sample(min(size, len(table)), random_state=0).sort_index().assign(set=name)
