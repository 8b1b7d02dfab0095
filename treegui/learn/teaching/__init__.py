"""What the default tree learns with: a choice of columns, which the scorecard shares, and a teacher."""
