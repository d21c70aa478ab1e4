"""Prometheus metrics. What describes findings and runs is read from the database at each scrape."""
