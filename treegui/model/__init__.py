"""A trained model: its trees, features, targets, decisions and stored form."""
