"""The systems that rate words in context, built on the encoders."""
