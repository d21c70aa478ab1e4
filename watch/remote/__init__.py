"""The service, answered by a daemon over HTTP. Nothing here imports the database layer."""
