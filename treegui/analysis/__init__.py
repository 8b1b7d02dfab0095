"""What a user has open: table, options, tree, edits, history and project file."""
