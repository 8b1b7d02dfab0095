"""The side panel for the picked group, and what can be done to that group."""
