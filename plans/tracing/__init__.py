"""Follow a planned value back through the source, to where it comes from."""
