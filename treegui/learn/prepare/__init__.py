"""From a table to a problem: columns' roles, weights, and the rows that are held out."""
