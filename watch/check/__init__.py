"""The gate for pull requests: diagnose one plan, record nothing, and tell new findings from old."""
