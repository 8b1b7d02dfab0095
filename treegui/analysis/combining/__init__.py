"""Several tables in one analysis: planning the steps that combine them, and replaying those on new files."""
