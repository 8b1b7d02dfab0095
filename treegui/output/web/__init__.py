"""The web page: one file that needs nothing installed, and makes no request."""
