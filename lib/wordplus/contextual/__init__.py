"""Words in context: marked texts, and the encoders that read them."""
