"""The document laid out in pages, once, for the slides, the report and their previews."""
