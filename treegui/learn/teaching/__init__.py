"""What the default tree and the scorecard share: choosing columns, a teacher, and the evidence that a split needs."""
