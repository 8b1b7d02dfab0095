"""Reading a table or a query from a database, and never writing to one."""
