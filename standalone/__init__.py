"""What the standalone application adds to the package. build.py builds it."""
