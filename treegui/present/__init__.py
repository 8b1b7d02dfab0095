"""What is said of the results: sentences, tables and charts, with no Qt."""
