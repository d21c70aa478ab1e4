"""The read path: what the command line, the API and the pages show of the history."""
