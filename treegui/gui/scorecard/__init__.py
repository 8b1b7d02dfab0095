"""A scorecard on the Tree page: its table, and the side panel that edits a line."""
