"""Training: skip-gram, its subwords, and GloVe."""
