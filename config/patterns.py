"""Globs over addresses and names."""

from fnmatch import fnmatchcase


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def matches(pattern: str, text: str) -> bool:
    """Only * and ? are special: square brackets are part of an address."""
    return fnmatchcase(text, pattern.replace("[", "[[]"))
