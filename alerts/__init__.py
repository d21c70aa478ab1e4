"""What to announce, and how each receiver wants to hear it."""
