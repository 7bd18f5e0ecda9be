"""What more threads gain, in alternating runs, so that a slow spell of the machine meets every variant alike."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import joblib
import pandas as pd
from comparing import by_gensim, compile_kernel, tokenised_file, tuning_text
from gensim.models import Word2Vec

import wordplus as wp
from wordplus.static import row_copies

ROUNDS = 10
GENSIM_ROUNDS = 3


def ours(corpus, preset, counts):
    """By variant and threads, a function that times one epoch."""

    def usual(threads, seed=1):
        return wp.train(corpus, preset=preset, epochs=1, workers=threads, seed=seed).recipe["seconds"]

    def every_row_shared(threads):
        with patch.object(row_copies, "MOST_COPIED", 0):
            return usual(threads)

    def separate_models(threads):
        """Nothing is shared, so this is the most that the machine can give."""
        with ThreadPoolExecutor(threads) as pool:
            return max(pool.map(usual, [1] * threads, range(threads))) / threads

    timers = {("fast", threads): usual for threads in counts}
    return timers | {("every row shared", 2): every_row_shared, ("separate models", 2): separate_models}


def alternating(timers, rounds, **labels):
    """A row for each run, with its speed-up over the one thread that begins its round."""
    rows = []
    for number in range(1, rounds + 1):
        for (trainer, threads), timer in timers.items():
            rows.append(labels | {"round": number, "trainer": trainer, "threads": threads, "seconds": timer(threads)})
    table = pd.DataFrame(rows)
    return table.assign(**{"speed-up": table.groupby("round")["seconds"].transform("first") / table["seconds"]})


def measure(trial):
    compile_kernel()
    cores = joblib.cpu_count()
    counts = sorted({2**power for power in range(cores.bit_length())} | {2, cores})
    corpus, less = tuning_text(4_000_000, trial), tuning_text(2_000_000, trial)
    tables = [
        alternating(ours(corpus, "paper", counts), ROUNDS, preset="paper"),
        alternating(ours(less, "adaptive", counts), ROUNDS, preset="adaptive"),
    ]
    with tokenised_file(less) as path:

        def gensim(threads):
            return by_gensim(Word2Vec, path, threads, epochs=1)[1]["training"]

        tables.append(alternating({("gensim", threads): gensim for threads in counts}, GENSIM_ROUNDS, preset="paper"))
    return pd.concat(tables)
