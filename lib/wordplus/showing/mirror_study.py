"""The published tables of the mirror, shaped for notebook 12."""
