"""Plain functions from models and benchmarks to tidy tables."""
