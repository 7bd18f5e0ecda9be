"""Corpora, skip-gram training, vector spaces and their files."""
