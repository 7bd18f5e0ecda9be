"""Time and peak memory as the corpus grows. Each row runs in a process of its own, from a cold cache."""

import multiprocessing
import os
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from comparing import compile_kernel

import wordplus as wp
from wordplus.storage import paths


def peak_gigabytes():
    status = Path("/proc/self/status")
    if status.exists():  # ru_maxrss would include the parent's peak
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def alone(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:  # its worker may start processes
        return pool.submit(function, *arguments).result()


def generate(path, tokens, vocabulary):
    """Independent draws from Zipf's law, 100 words to a line."""
    random = np.random.default_rng(0)
    spellings = np.array([f"{rank:05x} " for rank in range(vocabulary)], "S6")
    with path.open("wb") as stream:
        for _ in range(tokens // 1_000_000):
            ranks = ((vocabulary + 1) ** random.random(1_000_000)).astype(int) - 1
            lines = spellings[ranks].view(np.uint8).reshape(-1, 600)
            lines[:, -1] = ord("\n")
            stream.write(lines.data)


def one_epoch(source, max_tokens, preset):
    """Through the cache, which also saves the model. Memory is counted beyond the peak of training on three words."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["WORDPLUS_HOME"] = home
        compile_kernel()
        before, started = peak_gigabytes(), perf_counter()
        model = wp.train_cached(wp.Corpus(source, max_tokens=max_tokens), preset=preset, epochs=1, workers=2)
        seconds, peak = perf_counter() - started, peak_gigabytes() - before
        size = sum(matrix.nbytes for matrix in (model.target, model.context, model.ngrams) if matrix is not None) / 1e9
    sizes = {"preset": preset, "tokens": model.recipe["tokens"], "words": len(model.words)}
    return sizes | {"seconds": seconds, "model GB": size, "peak GB": peak, "ratio": peak / size}


def measure(trial):
    compile_kernel()
    wp.fetch("wikipedia")
    rows = []
    for preset, tokens in [("paper", 2e6), ("paper", 17e6), ("paper", None), ("adaptive", 2e6), ("adaptive", 17e6)]:
        rows.append({"corpus": "wikipedia"} | alone(one_epoch, paths.raw("wikipedia"), trial or tokens, preset))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "generated.txt"
        generate(path, *((1_000_000, 1000) if trial else (200_000_000, 1_000_000)))
        rows.append({"corpus": "generated"} | alone(one_epoch, path, None, "paper"))
    return pd.DataFrame(rows)
