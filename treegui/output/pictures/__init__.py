"""The drawing of a tree, on the screen and in pictures."""
