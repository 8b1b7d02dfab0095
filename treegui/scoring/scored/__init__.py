"""A file's rows with a model's results beside them."""
