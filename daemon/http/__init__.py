"""What the daemon serves: metrics, health, the API and the pages."""
