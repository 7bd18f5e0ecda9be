"""Data on which to develop a system for words in context, apart from CoSimLex.

SCWS and WiC give each word a sentence of its own. `read_development` joins the two, and `read_apart` does not.
"""

import pandas as pd

from wordplus.contextual import usages
from wordplus.contextual.contexts import Context, parse
from wordplus.contextual.pairs import read_pairs
from wordplus.contextual.projection import near_targets
from wordplus.errors import require_choice
from wordplus.scoring.benchmark_files import pair_key, read_scored_pairs
from wordplus.storage import paths
from wordplus.storage.downloads import fetch_file
from wordplus.storage.table_cells import read_lines

_REACH = 20  # tokens kept on each side of an SCWS target, which gives contexts about as long as CoSimLex's


def _marked(tokens: list[str], position: int) -> str:
    before, after = tokens[max(0, position - _REACH) : position], tokens[position + 1 : position + 1 + _REACH]
    return " ".join([*before, f"<strong>{tokens[position]}</strong>", *after])


def _scws_rows() -> list[tuple[str, str, str, str, float]]:
    """The two words, each one's marked text, and the mean rating."""

    def side(text: str) -> str:
        before, _, rest = text.partition("<b>")
        word, _, after = rest.partition("</b>")
        return _marked([*before.split(), word.strip(), *after.split()], len(before.split()))

    rows = [line.split("\t") for line in read_lines(fetch_file("scws/ratings.txt")) if line]
    return [(row[1].lower(), row[3].lower(), side(row[5]), side(row[6]), float(row[7])) for row in rows]


def _scws() -> list[tuple[str, str, float]]:
    """Pairs of one word with itself are left out: WiC covers those."""
    return [(pair_key(a, b), f"{first} . {second}", gold) for a, b, first, second, gold in _scws_rows() if a != b]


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


def simlex_pairs() -> set[str]:
    table = read_scored_pairs(paths.gensim_data("simlex999.txt"))
    return set(map(pair_key, table["a"], table["b"]))


def _rows_apart(name: str) -> list[tuple[str, Context, Context, float]]:
    if name == "examples":
        whole = [(group, parse(text), gold) for group, text, gold in _examples()]
        return [(group, Context(text, (a,)), Context(text, (b,)), gold) for group, (text, (a, b)), gold in whole]
    if name in ("scws", "scws-same-word"):
        barred = simlex_pairs()
        return [
            (pair_key(a, b), parse(first, 1), parse(second, 1), gold)
            for a, b, first, second, gold in _scws_rows()
            if (a != b) == (name == "scws") and pair_key(a, b) not in barred
        ]
    table = usages.read_usages(name)
    contexts, gold = usages.contexts_of(table), table["score" if "score" in table else "label"].astype(float)
    return list(zip(table["word"], contexts[: len(table)], contexts[len(table) :], gold, strict=True))


def read_apart(name: str) -> pd.DataFrame:
    """All of "scws", "scws-same-word", "examples" or a set of usages, with a context for each word.

    CoSimLex's pairs come from SimLex, so those are left out of SCWS.
    """
    table = pd.DataFrame(_rows_apart(name), columns=["group", "first", "second", "gold"]).assign(set=name)
    return table.assign(**{side: pd.Series(near_targets(table[side]), dtype=object) for side in ("first", "second")})
