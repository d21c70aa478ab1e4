"""What is remembered between requests: a sign-in under way in a cookie, and a session in the database.

Both are encrypted with keys that come from the fingerprint key, so every replica can read them, and a restart
ends neither. The key of a session also needs its cookie, which is not stored.
"""

import hashlib
import hmac
import secrets
from base64 import urlsafe_b64encode
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec
from cryptography.fernet import Fernet, InvalidToken
from fastapi import Request, Response

from tfwatch.config.auth import Oidc, Role
from tfwatch.daemon.http.signin.addresses import Addresses
from tfwatch.storage import sessions
from tfwatch.storage.tables import SessionRow
from tfwatch.watch.keys import load_key
from tfwatch.watch.people import Handshake, Person
from tfwatch.watch.sealing import Recipient
from tfwatch.watch.watcher import Watcher

T = TypeVar("T")

TIME_TO_SIGN_IN = timedelta(minutes=15)


class Departed(msgspec.Struct, frozen=True):
    """A browser that has been sent to the provider."""

    handshake: Handshake
    back: str


@dataclass(frozen=True)
class SignedIn:
    person: Person
    role: Role | None  # By the config as it is now.
    _secret: bytes = field(repr=False)

    @property
    def form_token(self) -> str:
        """Another site can make the browser send its cookie, but cannot read this from a page."""
        return _derive(self._secret, "form").hex()

    @property
    def recipient(self) -> Recipient:
        """Of the diffs that this session asks for."""
        return Recipient(_derive(self._secret, "tasks"))


@dataclass(frozen=True)
class Sessions:
    watcher: Watcher
    oidc: Oidc
    addresses: Addresses

    @classmethod
    def of(cls, watcher: Watcher) -> "Sessions | None":
        """None unless sign-in is configured."""
        oidc, url = watcher.settings.oidc, watcher.settings.external_url
        return cls(watcher, oidc, Addresses(url)) if oidc and url else None

    def depart(self, response: Response, departed: Departed) -> None:
        """A cookie for each, since several tabs may be signing in at once."""
        sealed = self._seal(self._key, departed)
        self._set_cookie(response, _handshake_cookie(departed.handshake.state), sealed, TIME_TO_SIGN_IN)

    def returning(self, request: Request, state: str) -> Departed | None:
        """None unless this browser began that sign-in."""
        sealed = request.cookies.get(_handshake_cookie(state), "")
        departed = self._open(self._key, sealed, Departed, TIME_TO_SIGN_IN)
        return departed if departed and departed.handshake.state == state else None

    def forget(self, response: Response, state: str) -> None:
        self._set_cookie(response, _handshake_cookie(state), "", timedelta())

    def start(self, response: Response, person: Person) -> None:
        cookie, now = secrets.token_urlsafe(32), self.watcher.now()
        sealed = self._seal(self._secret(cookie), person)
        with self.watcher.database.writing() as session:
            sessions.remove_expired(session, now)
            session.add(SessionRow(id=_digest(cookie), person=sealed, expires_at=now + self.oidc.session))
        self._set_cookie(response, self._cookie_name, cookie, self.oidc.session)

    def find(self, request: Request) -> SignedIn | None:
        if not (cookie := request.cookies.get(self._cookie_name)):
            return None
        with self.watcher.database.reading() as session:
            row = sessions.find(session, _digest(cookie), self.watcher.now())
        secret = self._secret(cookie)
        person = self._open(secret, row.person, Person, self.oidc.session) if row else None
        return SignedIn(person, self.oidc.role_of(person.groups), secret) if person else None

    def end(self, request: Request, response: Response) -> None:
        with self.watcher.database.writing() as session:
            sessions.remove(session, _digest(request.cookies.get(self._cookie_name, "")))
        self._set_cookie(response, self._cookie_name, "", timedelta())

    @cached_property
    def _key(self) -> bytes:
        """A subject and a group mean something else at another provider, so a change ends every session."""
        key = load_key(self.watcher.home, shared=self.watcher.settings.workers)
        oidc = self.oidc
        return _derive(key, repr(("tfwatch sign-in", oidc.issuer, oidc.client_id, oidc.groups_claim)))

    def _secret(self, cookie: str) -> bytes:
        return _derive(self._key, f"session {cookie}")

    @property
    def _cookie_name(self) -> str:
        """Two daemons on one host, under other ports or paths, would get each other's."""
        return f"tfwatch_session_{_digest(self.addresses.home)[:8]}"

    def _set_cookie(self, response: Response, name: str, value: str, life: timedelta) -> None:
        home = urlsplit(self.addresses.home)
        response.set_cookie(
            name,
            value,
            max_age=int(life.total_seconds()),
            path=home.path,
            secure=home.scheme == "https",
            httponly=True,
            samesite="lax",  # With `strict`, a link in an alert would arrive signed out.
        )

    def _seal(self, secret: bytes, content: msgspec.Struct) -> str:
        now = int(self.watcher.now().timestamp())
        return _cipher(secret).encrypt_at_time(msgspec.json.encode(content), now).decode()

    def _open(self, secret: bytes, sealed: str, kind: type[T], life: timedelta) -> T | None:
        now = int(self.watcher.now().timestamp())
        try:
            content = _cipher(secret).decrypt_at_time(sealed, int(life.total_seconds()), now)
            return msgspec.json.decode(content, type=kind)
        except (InvalidToken, ValueError):
            return None


def _handshake_cookie(state: str) -> str:
    return f"tfwatch_sign_in_{_digest(state)[:12]}"


def _cipher(secret: bytes) -> Fernet:
    return Fernet(urlsafe_b64encode(_derive(secret, "encryption")))


def _derive(secret: bytes, purpose: str) -> bytes:
    return hmac.digest(secret, purpose.encode(), "sha256")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
