"""Limits on what arrives from elsewhere: an upload, or a download from HCP Terraform."""

import gzip
import posixpath
import zlib
from pathlib import PureWindowsPath

MAX_PATH_LENGTH = 1024


class DamagedError(Exception):
    """It is not gzip, or is cut off."""


def inflated_size(stream: gzip.GzipFile, most: int) -> int:
    """Or `most` + 1. Seeking inflates and keeps nothing, so a bomb takes no more memory than its own size."""
    try:
        size = stream.seek(most + 1)
    except (OSError, EOFError, zlib.error):
        raise DamagedError from None
    stream.seek(0)
    return size


def is_reasonable_path(path: str) -> bool:
    """People are shown these as places in their own repository."""
    is_plain = len(path) <= MAX_PATH_LENGTH and path.isprintable() and path == posixpath.normpath(path)
    return is_plain and not PureWindowsPath(path).root  # It knows / as well as \ and C:\.
