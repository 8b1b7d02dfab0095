"""Each export. They only lay out what they are given."""
