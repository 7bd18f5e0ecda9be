"""Paths, downloads, the cache, and reading tables."""
