"""The version is here, and not in the package's own module, so that every layer may import it."""

__version__ = "0.3.0"
