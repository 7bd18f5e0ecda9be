"""What the comparisons of trainers share: the text, gensim's fastest mode, and scores on the same items."""

import os
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

import wordplus as wp
from wordplus.scoring.results import contrast
from wordplus.static.trainers import gensim_trainer
from wordplus.static.trainers.settings import Settings
from wordplus.storage import paths
from wordplus.text import token_ids

THREADS = 2
SEEDS = (1, 2, 3)


def held_out_text(tokens, trial):
    """The second half of `wikipedia`'s files, which begins after some 33M tokens. Never tune on it."""
    if path := os.environ.get("BENCH_TEXT"):
        return wp.Corpus(path, max_tokens=trial or tokens, layout="lines")
    wp.fetch("wikipedia")
    folders = [paths.raw("wikipedia", name) for name in ("AC", "AD")]
    return wp.Corpus(folders, max_tokens=trial or tokens, layout="lines")


def compile_kernel():
    wp.train(wp.Corpus.from_texts(["a b c"] * 100), preset="paper", dim=16, sample=0, subwords=True)


def vocabulary_of(corpus):
    """Most frequent first, with one order for ties, whichever trainer is scored."""
    ids = token_ids.encode(corpus)
    return [ids.words[i] for i in np.argsort(-ids.counts, kind="stable") if ids.counts[i] >= Settings().min_count]


@contextmanager
def tokenised_file(corpus):
    with tempfile.TemporaryDirectory() as folder:
        path, ids = Path(folder) / "corpus.txt", token_ids.encode(corpus)
        with path.open("w", encoding="utf-8") as stream:
            stream.writelines(" ".join(words) + "\n" for words in gensim_trainer.Sentences(ids))
        yield str(path)


def by_gensim(algorithm, path, threads=THREADS, **settings):
    """A model from `corpus_file` mode, and its seconds without and with the building of the vocabulary."""
    peer = algorithm(**gensim_trainer.arguments(Settings(**settings), threads))
    started = perf_counter()
    peer.build_vocab(corpus_file=path)
    scanned = perf_counter()
    peer.train(
        corpus_file=path, total_examples=peer.corpus_count, total_words=peer.corpus_total_words, epochs=peer.epochs
    )
    seconds = {"training": perf_counter() - scanned, "whole": perf_counter() - started}
    return wp.Model(peer.wv.index_to_key, peer.wv.vectors, peer.syn1neg), seconds


class Runs:
    """Each run's times and scores. Every model is scored on one word list, so n-grams add no items."""

    def __init__(self, corpus):
        words = vocabulary_of(corpus)
        self.vocabularies = {"google": words[:30_000], "men": words}
        self.results, self.rows = defaultdict(list), []

    def add(self, model, **row):
        for benchmark, words in self.vocabularies.items():
            for view in ("target", "sum"):
                result = wp.evaluate(model.view(view), benchmark, vocabulary=words)
                self.results[row["trainer"], benchmark, view].append(result)
                row[f"{benchmark} {view}"] = result.score
        self.rows.append(row)
        print(row, flush=True)

    def table(self):
        return pd.DataFrame(self.rows)

    def scores(self, pairs):
        """For each pair of trainers, the first's scores and gain from the sum minus the second's."""
        sides = {f"{first} − {second}": {first: 1, second: -1} for first, second in pairs}
        quantities = {"target": {"target": 1}, "sum": {"sum": 1}, "gain": {"sum": 1, "target": -1}}
        return pd.DataFrame(
            {"benchmark": benchmark, "trainer": name, "quantity": quantity} | self.estimate(benchmark, signs, views)
            for benchmark in self.vocabularies
            for name, signs in sides.items()
            for quantity, views in quantities.items()
        )

    def estimate(self, benchmark, trainers, views):
        found = contrast(
            [
                (sign * weight, self.results[trainer, benchmark, view])
                for trainer, sign in trainers.items()
                for view, weight in views.items()
            ]
        )
        low, high = found.interval
        counts = {"n": found.n, "total": found.total, "seeds": found.seeds}
        return {"estimate": found.difference, "low": low, "high": high} | counts
