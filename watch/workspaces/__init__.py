"""Which workspaces the database knows, and which of them a command means."""
