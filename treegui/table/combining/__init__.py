"""Adding columns from another table: looking them up, or summarising details."""
