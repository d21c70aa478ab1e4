"""The `tfwatch` command: arguments in, terminal output out."""
