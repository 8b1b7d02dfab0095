"""The sections of the document. `document.py` puts them in order."""
