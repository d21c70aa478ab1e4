"""What a signed-in writer can do on the pages."""
