"""What is worked out about a model, as data alone."""
