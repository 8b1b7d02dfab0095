"""What is found out about a model, as data. `present` puts it into words, tables and charts."""
