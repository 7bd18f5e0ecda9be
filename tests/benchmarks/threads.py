"""What more threads gain, and whether they learn what one does. Runs alternate, so a slow spell meets all alike."""

from functools import partial

import joblib
import pandas as pd
from comparing import SEEDS, Runs, by_gensim, compile_kernel, held_out_text, tokenised_file
from gensim.models import FastText, Word2Vec

import wordplus as wp
from wordplus.static import ngrams

_SHARED_SETTINGS = ("dim", "window", "sample", "learning_rate")


def with_preset(preset, corpus, counts):
    """A row for each run, and the scores' differences from one thread's. gensim makes one pass, with one seed."""
    runs = Runs(corpus)
    for seed in SEEDS:
        for threads in counts:
            model = wp.train(corpus, preset=preset, workers=threads, seed=seed)
            speed = model.recipe["tokens"] * model.recipe["epochs"] / model.recipe["seconds"]
            runs.add(model, trainer=f"{preset}, {threads}", threads=threads, seed=seed, speed=speed)
    rows = runs.table().assign(trainer="wordplus").to_dict("records")
    algorithm = partial(FastText, bucket=ngrams.bucket_count(len(model.words))) if preset == "adaptive" else Word2Vec
    settings = {name: model.recipe[name] for name in _SHARED_SETTINGS}
    with tokenised_file(corpus) as path:
        for threads in counts:
            seconds = by_gensim(algorithm, path, threads, epochs=1, **settings)[1]["training"]
            rows.append({"trainer": "gensim", "threads": threads, "seed": 1, "speed": model.recipe["tokens"] / seconds})
    table = pd.DataFrame(rows).assign(preset=preset)
    table["speed-up"] = table["speed"] / table.groupby(["trainer", "seed"])["speed"].transform("first")
    return table, runs.scores([(f"{preset}, {threads}", f"{preset}, 1") for threads in counts[1:]])


def measure(trial, name="threads", counts=(1, 2)):
    compile_kernel()
    corpus = held_out_text(4_000_000, trial)
    speeds, scores = zip(*(with_preset(preset, corpus, counts) for preset in ("adaptive", "paper")), strict=True)
    return {name: pd.concat(speeds), f"{name}-scores": pd.concat(scores)}


def on_many_cores(trial):
    counts = [count for count in (1, 4, 8, 16) if count <= joblib.cpu_count()]
    return measure(trial, "cores", counts) if len(counts) > 1 else {}
