"""Many machines: `serve` puts jobs on Procrastinate's queue in PostgreSQL, and workers run them."""
