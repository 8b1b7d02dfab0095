"""What every kind of target can do, in one file for each job. `Target` puts them together."""
