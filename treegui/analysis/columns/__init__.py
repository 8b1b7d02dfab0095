"""Choosing, making and describing columns."""
