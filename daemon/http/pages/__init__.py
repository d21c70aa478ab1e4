"""The web pages: read-only, rendered here, with no script and nothing from another host."""
