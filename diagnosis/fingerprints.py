"""Keyed fingerprints, so that values can be compared across runs without being kept."""

import hmac

import msgspec

_encoder = msgspec.json.Encoder(order="sorted")


class Fingerprinter:
    def __init__(self, key: bytes) -> None:
        self._keyed = hmac.new(key, digestmod="sha256")  # A copy costs half as much as a new one.
        self.key_id = hmac.digest(key, b"key id", "sha256")[:8].hex()

    def __call__(self, value: object) -> str:
        mac = self._keyed.copy()
        mac.update(_encoder.encode(value))
        return mac.digest()[:8].hex()
