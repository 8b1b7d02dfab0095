"""Where the cells of a table come from."""
