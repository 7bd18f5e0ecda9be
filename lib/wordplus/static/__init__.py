"""Models with two matrices, and spaces of word vectors."""
