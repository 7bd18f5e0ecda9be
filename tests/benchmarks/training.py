"""The fast trainer beside gensim's corpus_file mode: same tokens, settings and threads."""

import tempfile
from pathlib import Path
from time import perf_counter

import pandas as pd
from gensim.models import Word2Vec

import wordplus as wp
from wordplus.static import gensim_trainer, token_ids
from wordplus.static.settings import Settings
from wordplus.storage import files

CORPUS = wp.Corpus("wikipedia", max_tokens=17_000_000)
THREADS = 2


def quality(model):
    return {
        f"{benchmark} {view}": wp.evaluate(model.view(view), benchmark, restrict_vocab=size).score
        for benchmark, size in [("google", 30_000), ("men", None)]
        for view in ("target", "sum")
    }


def ours(**settings):
    files.remove(token_ids.encode(CORPUS).folder)  # so that the whole call starts from raw text
    started = perf_counter()
    model = wp.train(CORPUS, trainer="fast", workers=THREADS, **settings)
    return {"training": model.recipe["seconds"], "whole": perf_counter() - started} | quality(model)


def theirs(path, **settings):
    peer = Word2Vec(**gensim_trainer.arguments(Settings(**settings), THREADS))
    started = perf_counter()
    peer.build_vocab(corpus_file=path)
    scanned = perf_counter()
    peer.train(
        corpus_file=path, total_examples=peer.corpus_count, total_words=peer.corpus_total_words, epochs=peer.epochs
    )
    seconds = {"training": perf_counter() - scanned, "whole": perf_counter() - started}
    return seconds | quality(wp.Model(peer.wv.index_to_key, peer.wv.vectors, peer.syn1neg))


def beside_gensim():
    wp.train("sample", dim=16, epochs=1)  # compiles the kernel, if it is not yet on disk
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path, ids = Path(folder) / "corpus.txt", token_ids.encode(CORPUS)
        gensim_trainer.write_lines(ids, ids.words, path)
        for settings in ({"window": window, "seed": seed} for window in (2, 5) for seed in (1, 2, 3)):
            rows.append({"trainer": "gensim"} | settings | theirs(str(path), **settings))
            rows.append({"trainer": "fast"} | settings | ours(**settings))
            print(*rows[-2:], sep="\n", flush=True)
    return pd.DataFrame(rows)


def recommended():
    """The recommended preset beside gensim's default skip-gram, of whose five equal epochs one is timed."""
    with tempfile.TemporaryDirectory() as folder:
        path, ids = Path(folder) / "corpus.txt", token_ids.encode(CORPUS)
        gensim_trainer.write_lines(ids, ids.words, path)
        seconds = {"gensim's defaults": 5 * theirs(str(path), window=5, epochs=1)["training"]}
    seconds["recommended"] = wp.train(CORPUS, preset="recommended", workers=THREADS).recipe["seconds"]
    return pd.DataFrame(seconds.items(), columns=["preset", "training"])
