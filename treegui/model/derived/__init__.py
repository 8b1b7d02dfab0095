"""Features that are computed from other columns."""
