"""Alembic's script directory. CONTRIBUTING.md says how to add a migration."""
