"""The fingerprint key. It is kept outside the database, so that a stolen history confirms no guess."""

import secrets

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.config.secrets import read_secret

MIN_KEY_LENGTH = 32


def load_key(home: Home, *, shared: bool) -> bytes:
    """From the environment, or else the home's own. A key that machines share is never made up."""
    key = read_secret("TFWATCH_KEY")
    if key is None and shared:
        raise UserError(
            "With workers, every process needs the same key: set TFWATCH_KEY or TFWATCH_KEY_FILE."
        )
    key = key or _own_key(home)
    if len(key) < MIN_KEY_LENGTH:
        raise UserError(
            f"The fingerprint key has fewer than {MIN_KEY_LENGTH} characters. Restore it, or make a new one "
            "with `openssl rand -hex 32`."
        )
    return key


def _own_key(home: Home) -> bytes:
    file = home.folder() / "fingerprint.key"
    with home.lock("key"):
        if not file.exists():
            draft = file.with_suffix(".draft")
            draft.touch(mode=0o600)
            draft.write_text(f"{secrets.token_hex(32)}\n")
            draft.rename(file)
        return file.read_bytes().strip()
