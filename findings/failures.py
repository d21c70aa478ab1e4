"""Failures that are one and the same, in any workspaces."""

import re

from tfwatch.diagnosis.model import group_id
from tfwatch.engine.failures import Failure

_LINE_NUMBER = re.compile(r":\d+(?=: )")
# A long word with a digit is a request's id, a time or an address. A short one, as `s3` or `403`, may matter.
_IDENTIFIER = re.compile(r"(?<!\S)(?=\S*\d)\S{7,}")


def failure_group(failure: Failure, workspace: str) -> str:
    """By kind and summary, less what differs from one workspace or attempt to the next."""
    summary = _IDENTIFIER.sub("*", _LINE_NUMBER.sub("", failure.message))
    return group_id(failure.kind, re.sub(rf"(?<!\w){re.escape(workspace)}(?!\w)", "*", summary))
