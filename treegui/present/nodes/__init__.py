"""What is said of a tree's nodes: on their cards, in the side panel, and in the maths."""
