"""Perpetual diffs that users of providers and modules have reported. `issues.toml` lists them."""

from tfwatch.diagnosis.known_issues.catalog import KnownIssue
from tfwatch.diagnosis.known_issues.matching import match

__all__ = ["KnownIssue", "match"]
