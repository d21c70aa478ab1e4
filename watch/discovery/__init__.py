"""Which workspaces there are: the named ones, and those that discovery finds."""
