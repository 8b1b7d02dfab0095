"""A `Connection` for each kind of database. Each module imports its driver, so it is loaded only when it is needed."""
