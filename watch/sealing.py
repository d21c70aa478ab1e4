"""Encrypt a task's result so that only its caller can read it: HPKE (RFC 9180), to the caller's own key."""

from base64 import b64decode, b64encode

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from tfwatch.config.errors import UserError

SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)


class Recipient:
    """Its private key is never stored. Whoever has the 32 bytes of `secret` can make it again."""

    def __init__(self, secret: bytes | None = None) -> None:
        self._key = X25519PrivateKey.from_private_bytes(secret) if secret else X25519PrivateKey.generate()
        self.public_key = self._key.public_key().public_bytes_raw().hex()

    def open(self, sealed: str) -> bytes:
        try:
            return SUITE.decrypt(b64decode(sealed), self._key)
        except (InvalidTag, ValueError):
            raise UserError("The daemon's answer was damaged on its way here. Ask again.") from None


def seal(message: bytes, public_key: str) -> str:
    return b64encode(SUITE.encrypt(message, _read(public_key))).decode()


def check_public_key(text: str) -> str:
    try:
        X25519PrivateKey.generate().exchange(_read(text))  # Some 32 bytes, such as zeros, are no key.
    except ValueError:
        raise ValueError("expected an X25519 public key, as 64 hex digits") from None
    return text


def _read(public_key: str) -> X25519PublicKey:
    return X25519PublicKey.from_public_bytes(bytes.fromhex(public_key))
