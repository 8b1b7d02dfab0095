"""A tree as one SELECT, in the dialect of each database."""
