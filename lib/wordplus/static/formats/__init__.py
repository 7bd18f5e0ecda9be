"""Other programs' vectors and models, read and written."""
