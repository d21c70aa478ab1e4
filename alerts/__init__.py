"""What to announce, and how each receiver takes it."""
