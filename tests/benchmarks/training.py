"""The fast trainer beside its peers, with the same tokens, settings and threads, on text that no tuning saw."""

from functools import partial
from time import perf_counter
from unittest.mock import patch

from comparing import SEEDS, THREADS, Runs, by_gensim, compile_kernel, held_out_text, tokenised_file, vocabulary_of
from gensim.models import FastText, Word2Vec

import wordplus as wp
from wordplus.static import ngrams
from wordplus.storage import files
from wordplus.text import token_ids

# fastText's defaults, but for 300 dimensions and 3 epochs. Its noise exponent cannot be changed.
FASTTEXT = {
    "dim": 300, "window": 5, "epochs": 3, "min_count": 5, "negative": 5, "sample": 1e-4, "learning_rate": 0.05,
    "noise_exponent": 0.5,
}  # fmt: skip
FACEBOOK_NAMES = {
    "dim": "dim", "window": "ws", "epochs": "epoch", "min_count": "minCount", "negative": "neg", "sample": "t",
    "learning_rate": "lr",
}  # fmt: skip
OURS = {
    "fast": {"schedule": "linear", "workers": THREADS},
    "fast, plateau": {"schedule": "plateau", "workers": THREADS},
}
CONTRASTS = [("fast", "gensim"), ("fast, plateau", "gensim")]


def add_ours(runs, corpus, seed, **settings):
    """Each is timed from raw text."""
    for name, options in OURS.items():
        files.remove(token_ids.encode(corpus).folder)
        started = perf_counter()
        model = wp.train(corpus, preset="paper", seed=seed, **options, **settings)
        runs.add(model, trainer=name, seed=seed, seconds=perf_counter() - started)


def words(trial):
    """gensim's `corpus_file` mode is its fastest. Scores are set against its iterable mode, with a linear rate."""
    compile_kernel()
    corpus = held_out_text(12_000_000, trial)
    runs = Runs(corpus)
    for seed in SEEDS:
        model = wp.train(corpus, preset="paper", trainer="gensim", seed=seed, workers=THREADS)
        runs.add(model, trainer="gensim", seed=seed, seconds=model.recipe["seconds"])
        if seed == SEEDS[1]:
            with tokenised_file(corpus) as path:
                model, seconds = by_gensim(Word2Vec, path, seed=seed)
            runs.add(model, trainer="gensim, corpus_file", seed=seed, seconds=seconds["whole"])
        add_ours(runs, corpus, seed)
    return {"trainer": runs.table(), "trainer-scores": runs.scores(CONTRASTS)}


def by_facebook(path, buckets, seed):
    import fasttext  # the `bench` extra

    options = {theirs: FASTTEXT[ours] for ours, theirs in FACEBOOK_NAMES.items()}
    started = perf_counter()
    with patch.dict(fasttext.FastText.unsupervised_default, seed=seed):  # the function itself takes no seed
        peer = fasttext.train_unsupervised(path, model="skipgram", bucket=buckets, thread=THREADS, verbose=0, **options)
    seconds = perf_counter() - started
    return wp.Model(peer.words, [peer[word] for word in peer.words], peer.get_output_matrix()), seconds


def subwords(trial):
    """Facebook's trainer has one seed, since it takes longer than all the rest of a seed's runs together."""
    compile_kernel()
    corpus = held_out_text(6_000_000, trial)
    runs, buckets = Runs(corpus), ngrams.bucket_count(len(vocabulary_of(corpus)))
    with tokenised_file(corpus) as path:
        for seed in SEEDS:
            model, seconds = by_gensim(partial(FastText, bucket=buckets), path, seed=seed, **FASTTEXT)
            runs.add(model, trainer="gensim", seed=seed, seconds=seconds["whole"])
            add_ours(runs, corpus, seed, subwords=True, **FASTTEXT)
        model, seconds = by_facebook(path, buckets, SEEDS[0])
        runs.add(model, trainer="fasttext", seed=SEEDS[0], seconds=seconds)
    return {"subwords": runs.table(), "subwords-scores": runs.scores([*CONTRASTS, ("fast", "fasttext")])}
