"""Tree layout and the one painter; picture files and the report."""
