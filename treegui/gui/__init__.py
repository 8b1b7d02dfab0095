"""The window, its jobs and its panels."""
