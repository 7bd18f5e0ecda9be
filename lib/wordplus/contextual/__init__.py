"""Words in context: pairs, encoders, features and ensembles."""
