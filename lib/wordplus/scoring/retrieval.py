"""Ranking documents for queries: the Cranfield collection, BM25, and the dual-embedding score."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from wordplus.scoring.evaluation import embed_sentences
from wordplus.scoring.metrics import Floats
from wordplus.scoring.results import Result
from wordplus.static.space import Space, unit
from wordplus.storage.downloads import fetch_file
from wordplus.storage.table_cells import read_lines
from wordplus.text.tokens import Tokenizer


def _content_words(text: str) -> list[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return [token for token in Tokenizer()(text) if token not in ENGLISH_STOP_WORDS]


def read_cranfield() -> tuple[list[str], list[str], Floats]:
    """Queries, documents, and a (queries, documents) matrix of gains: 4 for grade 1, down to 1 for grade 4."""

    def texts(name: str) -> list[str]:
        records = re.split(r"(?m)^\.I \d+", "\n".join(read_lines(fetch_file(f"cranfield/{name}"))))[1:]
        return [record.partition("\n.W")[2] for record in records]

    queries, documents = texts("cran.qry"), texts("cran.all.1400")
    gains = np.zeros((len(queries), len(documents)))
    for query, document, grade in np.loadtxt(fetch_file("cranfield/cranqrel"), int):
        gains[query - 1, document - 1] = 5 - grade if grade > 0 else 0  # judgements number the queries by position
    return queries, documents, gains


def bm25(queries: Sequence[str], documents: Sequence[str], k1: float = 1.2, b: float = 0.75) -> Floats:
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(analyzer=_content_words)
    counts = counter.fit_transform(documents).toarray()
    holding, lengths = (counts > 0).sum(axis=0), counts.sum(axis=1, keepdims=True)
    idf = np.log(1 + (len(documents) - holding + 0.5) / (holding + 0.5))
    weights = idf * counts * (k1 + 1) / (counts + k1 * (1 - b + b * lengths / lengths.mean()))
    return np.asarray(counter.transform(queries) @ weights.T)


def dual_embedding(
    queries: Sequence[str], documents: Sequence[str], for_queries: Space, for_documents: Space
) -> Floats:
    """Mitra et al. (2016): the cosine between the centroids of unit word vectors, each side in its own space."""

    def centroids(texts: Sequence[str], space: Space) -> Floats:
        return unit(
            embed_sentences(space.with_vectors(unit(space.vectors)), (" ".join(_content_words(t)) for t in texts))[0]
        )

    return centroids(queries, for_queries) @ centroids(documents, for_documents).T


def ndcg(scores: Floats, gains: Floats, k: int = 10) -> Result:
    from sklearn.metrics import ndcg_score

    values = [ndcg_score([gain], [score], k=k) for gain, score in zip(gains, scores, strict=True)]
    return Result("cranfield", "nDCG@10", pd.DataFrame({"group": range(len(values)), "value": values, "scored": True}))
