"""What every layer shares: errors, progress, threads and safe files."""
