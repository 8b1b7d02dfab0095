"""A table that is a sample of one in a database: drawing it again, and the figures of all the rows."""
