"""The published tables of the four languages, shaped for notebook 13."""
