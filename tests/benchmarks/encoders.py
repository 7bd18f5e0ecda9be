"""Encoding English CoSimLex, beside a float32 loop over one context at a time.

flair is measured too when FLAIR_PYTHON names the Python of an environment that has it.
"""

import os
import subprocess
import tempfile
from time import perf_counter

import numpy as np
import pandas as pd
import torch

import wordplus as wp
from wordplus.contextual import checkpoints
from wordplus.contextual.systems.pair_systems import as_predictions, contexts_of

MODEL = checkpoints.MULTILINGUAL_BERT
FLAIR_LOOP = """
import sys, time
from flair.data import Sentence
from flair.embeddings import TransformerWordEmbeddings
embeddings = TransformerWordEmbeddings(sys.argv[1], layers="-1", subtoken_pooling="mean")
texts, started = sys.stdin.read().splitlines(), time.perf_counter()
for text in texts:
    embeddings.embed(Sentence(text))
print(time.perf_counter() - started)
"""


def one_at_a_time(pairs):
    tokenizer, network = checkpoints.tokenizer(MODEL), checkpoints.network(MODEL, "float32", "cpu", False, False)
    cosines = []
    for context in contexts_of(pairs):
        inputs = tokenizer(context.text, return_offsets_mapping=True, return_tensors="pt")
        starts, ends = inputs.pop("offset_mapping")[0].T
        with torch.inference_mode():
            states = network(**inputs).last_hidden_state[0]
        cosines.append(
            wp.cosine(*(states[(starts < end) & (ends > start)].mean(0).numpy() for start, end in context.spans))
        )
    return as_predictions(np.array(cosines))


def measure(trial):
    pairs, rows, home = wp.read_pairs("cosimlex-en"), [], os.environ.copy()
    pairs = pairs.head(4) if trial else pairs

    def add(method, predict):
        started = perf_counter()
        predictions = predict(pairs)
        rows.append({"method": method, "seconds": perf_counter() - started})
        for task, result in wp.score_pairs(predictions, pairs).items():
            rows[-1] |= {task: result.score, f"{task} low": result.interval[0], f"{task} high": result.interval[1]}
        rows[-1]["n"] = int(predictions["change"].count())

    def system(**options):
        ready = wp.Ensemble([(1, wp.Transformer(MODEL, device="cpu", **options))])
        ready.predict(pairs.head(2))  # loads the weights
        return ready.predict

    with tempfile.TemporaryDirectory() as cold:
        os.environ["WORDPLUS_HOME"] = cold
        one_at_a_time(pairs.head(2))
        add("float32 loop", one_at_a_time)
        add("wordplus, float32", system(precision="float32"))
        if checkpoints.resolve_precision("auto", "cpu") != "float32":  # or this would only time the cache
            add("wordplus, bfloat16", system())
        add("wordplus, layer 8 from the cache", system(layers=8))
    os.environ.clear()
    os.environ.update(home)
    if python := os.environ.get("FLAIR_PYTHON"):
        texts = "\n".join(context.text for context in contexts_of(pairs))
        output = subprocess.check_output([python, "-c", FLAIR_LOOP, MODEL], input=texts, encoding="utf-8")
        rows.append({"method": "flair", "seconds": float(output.split()[-1])})
    return pd.DataFrame(rows)
