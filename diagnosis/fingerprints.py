"""Keyed fingerprints, so that values can be compared across runs without being kept."""

import hmac

import msgspec

_encoder = msgspec.json.Encoder(order="sorted")


class Fingerprinter:
    def __init__(self, key: bytes) -> None:
        self._key = key
        self.key_id = hmac.digest(key, b"key id", "sha256")[:8].hex()

    def __call__(self, value: object) -> str:
        return hmac.digest(self._key, _encoder.encode(value), "sha256")[:8].hex()
