"""Providers: the store that workspaces share, and the lock files that pin them."""
