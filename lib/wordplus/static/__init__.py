"""Skip-gram training, vector spaces and their files."""
