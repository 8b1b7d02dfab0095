"""The Settings panel: the method, its parameters and the columns that it may use."""
