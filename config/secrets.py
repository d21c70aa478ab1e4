"""Secrets that stay out of tfwatch.yaml: the fingerprint key and the access tokens."""

import codecs
import os
from pathlib import Path

from tfwatch.config.errors import UserError


def read_secret(name: str) -> bytes | None:
    """The value of NAME, or the contents of the file that NAME_FILE names."""
    if value := os.environb.get(name.encode(), b"").strip():
        return value
    if not (file := os.environ.get(f"{name}_FILE")):
        return None
    try:
        value = Path(file).read_bytes().removeprefix(codecs.BOM_UTF8).strip()
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}. Check {name}_FILE.") from None
    if not value:
        raise UserError(f"{file} is empty. Put the secret in it, or unset {name}_FILE.")
    return value
