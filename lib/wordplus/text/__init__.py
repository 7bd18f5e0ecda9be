"""Corpora, from files to token ids."""
