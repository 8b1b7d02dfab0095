"""The sections of the document. Every module here is imported, and registers its own: see `registry.py`."""
