"""The JSON API. Its routes are named after the commands, and serve what `--json` prints."""
