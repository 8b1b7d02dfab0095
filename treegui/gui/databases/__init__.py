"""Connecting to a database, choosing its rows, and having it count them."""
