"""Stacking tables, looking up columns and summarising details, each with a preview."""
