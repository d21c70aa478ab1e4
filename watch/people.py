"""People who sign in."""

from msgspec import Struct


class Person(Struct, frozen=True):
    subject: str  # With the issuer, who they are. A name may change, or be given to another.
    name: str
    groups: tuple[str, ...]


class Handshake(Struct, frozen=True):
    """What ties the provider's answer to the browser that asked."""

    state: str
    nonce: str
    code_verifier: str
