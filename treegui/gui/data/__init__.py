"""The Data page: the rows, the columns, and how they were read."""
