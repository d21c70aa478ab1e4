"""Find the commit behind a planned value, and whether later commits have been applied."""
