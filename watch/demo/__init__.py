"""Sample workspaces, and a few days in their life."""
