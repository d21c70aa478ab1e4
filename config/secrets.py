"""Secrets that stay out of tfwatch.yaml: the fingerprint key and the access tokens."""

import codecs
import os
from pathlib import Path

from tfwatch.config.errors import UserError


def empty_variables(*names: str) -> list[str]:
    """Which of these, or of their NAME_FILE twins, are set to nothing."""
    variables = (variable for name in names for variable in (name, f"{name}_FILE"))
    return [variable for variable in variables if variable in os.environ and not os.environ[variable].strip()]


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
