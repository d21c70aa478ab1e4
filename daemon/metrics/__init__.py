"""Prometheus metrics. What describes findings and runs is checked against the database each time."""
