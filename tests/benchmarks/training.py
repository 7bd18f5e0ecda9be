"""The fast trainer beside gensim: same tokens, settings and threads."""

from time import perf_counter

import joblib
import pandas as pd
from comparing import SEEDS, THREADS, Runs, by_gensim, compile_kernel, held_out_text, tokenised_file, tuning_text
from gensim.models import Word2Vec

import wordplus as wp
from wordplus.storage import files
from wordplus.text import token_ids


def from_raw_text(corpus, **settings):
    files.remove(token_ids.encode(corpus).folder)
    started = perf_counter()
    model = wp.train(corpus, preset="paper", trainer="fast", workers=THREADS, **settings)
    return model, {"training": model.recipe["seconds"], "whole": perf_counter() - started}


def beside_gensim(trial):
    """gensim has one seed, since it takes minutes. `schedules` is the comparison of quality."""
    compile_kernel()
    corpus, times, scores = tuning_text(17_000_000, trial), [], []
    with tokenised_file(corpus) as path:
        for window in (2, 5):
            runs, settings = Runs(corpus), {"window": window, "seed": 1}
            model, seconds = by_gensim(Word2Vec, path, **settings)
            runs.add(model, trainer="gensim", **settings, **seconds)
            for seed in SEEDS:
                model, seconds = from_raw_text(corpus, window=window, seed=seed)
                runs.add(model, trainer="fast", window=window, seed=seed, **seconds)
            times.append(runs.table())
            scores.append(runs.scores(["gensim"]).assign(window=window))
    # Notebooks take the mean of this table's columns, so `trainer` must stay its only text.
    return {"trainer": pd.concat(times), "trainer-scores": pd.concat(scores)}


def presets(trial):
    """The default preset beside gensim's default skip-gram, of whose five equal epochs one is timed."""
    compile_kernel()
    corpus = tuning_text(17_000_000, trial)
    with tokenised_file(corpus) as path:
        seconds = {"gensim's defaults": 5 * by_gensim(Word2Vec, path, window=5, epochs=1)[1]["training"]}
    seconds["adaptive"] = wp.train(corpus, preset="adaptive", workers=THREADS).recipe["seconds"]
    return pd.DataFrame(seconds.items(), columns=["preset", "training"])


def by_threads(trial):
    compile_kernel()
    corpus, cores, rows = tuning_text(4_000_000, trial), joblib.cpu_count(), []

    def fast(threads, subwords):
        return wp.train(corpus, preset="paper", workers=threads, epochs=1, subwords=subwords).recipe["seconds"]

    with tokenised_file(corpus) as path:
        timers = {
            "gensim": lambda threads: by_gensim(Word2Vec, path, threads, epochs=1)[1]["training"],
            "fast": lambda threads: fast(threads, subwords=False),
            "fast, subwords": lambda threads: fast(threads, subwords=True),
        }
        for trainer, timer in timers.items():
            for threads in sorted({2**power for power in range(cores.bit_length())} | {cores}):
                seconds = pd.Series([timer(threads) for _ in range(3)])
                summary = {"training": seconds.mean(), "fastest": seconds.min(), "slowest": seconds.max()}
                rows.append({"trainer": trainer, "threads": threads} | summary)
    table = pd.DataFrame(rows)
    return table.assign(**{"speed-up": table.groupby("trainer")["training"].transform("first") / table["training"]})


def schedules(trial):
    """Does the sum gain as much with the fast trainer as with gensim's iterable mode, whose rate falls linearly?"""
    compile_kernel()
    corpus = held_out_text(12_000_000, trial)
    runs = Runs(corpus)
    trainers = {
        "gensim": {"trainer": "gensim"},
        "fast, linear": {"trainer": "fast", "schedule": "linear"},
        "fast, plateau": {"trainer": "fast", "schedule": "plateau"},
    }
    for seed in SEEDS:
        for name, options in trainers.items():
            model = wp.train(corpus, preset="paper", seed=seed, workers=THREADS, **options)
            runs.add(model, trainer=name, seed=seed, training=model.recipe["seconds"])
    return {"schedule": runs.table(), "schedule-scores": runs.scores(["gensim"])}
