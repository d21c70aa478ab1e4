"""What a token may do. The rules go by method and by prefix, so a new route is closed from the start."""

import base64
import hashlib
import hmac
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import structlog
from fastapi import HTTPException, Request

from tfwatch.config.errors import UserError
from tfwatch.config.loopback import is_loopback
from tfwatch.config.secrets import empty_variables, read_secret
from tfwatch.config.settings import Settings
from tfwatch.watch.remote.wire import ADMIN_ROUTES, API

READ, WRITE, METRICS = "TFWATCH_READ_TOKEN", "TFWATCH_WRITE_TOKEN", "TFWATCH_METRICS_TOKEN"
ADMIN = "TFWATCH_ADMIN_TOKEN"
PROBES = ("/metrics", "/healthz", "/readyz")
READING = ("GET", "HEAD")

HOW_TO_SEND = "Set TFWATCH_TOKEN, send it as a Bearer token, or in a browser give it as the password."
NO_TOKEN = f"This daemon needs a token. {HOW_TO_SEND}"
WRONG_TOKEN = "This daemon does not know that token. Use its TFWATCH_READ_TOKEN or TFWATCH_WRITE_TOKEN."
METRICS_CLOSED = "This daemon's metrics need a token. Send its TFWATCH_METRICS_TOKEN as a Bearer token."
READ_ONLY = "That token can only read. Use the daemon's TFWATCH_WRITE_TOKEN."
BASIC_WRITE = "Basic authentication can only read. Send the write token as a Bearer token."
NOT_ADMIN = f"This shows values from a plan, so it needs the daemon's {ADMIN}, as a Bearer token."
NO_ADMIN = f"This shows values from a plan, so it needs a token of its own. Start the daemon with {ADMIN}."
CLOSED = (
    "This daemon listens beyond loopback and has no token, so it serves only metrics and health. "
    "Start it with TFWATCH_READ_TOKEN and TFWATCH_WRITE_TOKEN."
)
ONLY_PEOPLE = (
    "This daemon has no token, so only people who sign in with a browser can use it. "
    "For programs, start it with TFWATCH_READ_TOKEN and TFWATCH_WRITE_TOKEN."
)
FOREIGN_HOST = "With no token, this daemon answers only to localhost. Set `external_url`, or give it a token."
FOREIGN_ORIGIN = "With no token, this daemon answers no other site's pages."

log = structlog.get_logger()


@dataclass(frozen=True)
class Access:
    on_loopback: bool
    read_token: bytes | None = field(repr=False)
    write_token: bytes | None = field(repr=False)
    metrics_token: bytes | None = field(repr=False)
    admin_token: bytes | None = field(repr=False)

    @classmethod
    def from_environment(cls, listening_on: str) -> "Access":
        """An empty variable is most often a secret that failed to arrive, and must not pass for no token."""
        tokens = {name: read_secret(name) for name in (READ, WRITE, METRICS, ADMIN)}
        for variable in empty_variables(*(name for name, token in tokens.items() if not token)):
            if not (tokens[READ] or tokens[WRITE] or tokens[ADMIN]):
                raise UserError(f"{variable} is set, but empty. Give it a value, or unset it to do without.")
            log.warning("a token's variable is empty, and counts as unset", variable=variable)
        for name in (READ, WRITE, METRICS):
            if tokens[ADMIN] and tokens[ADMIN] == tokens[name]:
                raise UserError(f"{ADMIN} is the same as {name}. Give it a value of its own.")
        return cls(is_loopback(listening_on), tokens[READ], tokens[WRITE], tokens[METRICS], tokens[ADMIN])

    @property
    def has_token(self) -> bool:
        return bool(self.read_token or self.write_token or self.admin_token)

    def is_admin(self, request: Request) -> bool:
        scheme, token = _credentials(request)
        return scheme == "bearer" and _same(token, self.admin_token)

    def knows(self, request: Request) -> bool:
        """Whether it carries a token that can read."""
        _, token = _credentials(request)
        return any(_same(token, each) for each in (self.read_token, self.write_token, self.admin_token))

    def check(self, request: Request, settings: Settings) -> None:
        if self.metrics_token and request.scope["path"] == "/metrics":
            self._check_scraper(request)
        elif self.on_loopback and not self.has_token and not settings.auth:
            _check_site(request, settings.external_url)
        elif is_probe(request):
            return
        elif self.has_token:
            self._check_token(request)
        else:
            raise HTTPException(403, ONLY_PEOPLE if settings.auth else CLOSED)
        # On loopback too, where any local user could otherwise read what the daemon's credentials can.
        if request.scope["path"].startswith(f"{API}{ADMIN_ROUTES}/") and not self.is_admin(request):
            raise HTTPException(403, NOT_ADMIN if self.admin_token else NO_ADMIN)

    def _check_scraper(self, request: Request) -> None:
        _, token = _credentials(request)
        if not (_same(token, self.metrics_token) or self.knows(request)):
            raise HTTPException(401, METRICS_CLOSED, {"WWW-Authenticate": 'Bearer realm="tfwatch"'})

    def _check_token(self, request: Request) -> None:
        reading = request.method in READING
        scheme, token = _credentials(request)
        reads = _same(token, self.read_token)
        writes = _same(token, self.write_token) or _same(token, self.admin_token)
        if not reads and not writes:
            challenge = 'Basic realm="tfwatch", charset="UTF-8"' if reading else 'Bearer realm="tfwatch"'
            raise HTTPException(401, WRONG_TOKEN if token else NO_TOKEN, {"WWW-Authenticate": challenge})
        if not reading and not writes:
            raise HTTPException(403, READ_ONLY)
        # A browser repeats Basic credentials on any request, even one that another site has made it send.
        if not reading and scheme == "basic":
            raise HTTPException(403, BASIC_WRITE)


def is_probe(request: Request) -> bool:
    return request.method in READING and request.scope["path"] in PROBES


def _credentials(request: Request) -> tuple[str, bytes]:
    scheme, _, rest = request.headers.get("Authorization", "").partition(" ")
    scheme, value = scheme.lower(), rest.encode("latin-1").strip()
    if scheme == "basic":
        with suppress(ValueError):
            return scheme, base64.b64decode(value).partition(b":")[2]
    return scheme, value if scheme == "bearer" else b""


def _same(given: bytes, token: bytes | None) -> bool:
    """Digests are compared, so that the time taken does not tell the token's length either."""
    return token is not None and hmac.compare_digest(
        hashlib.sha256(given).digest(), hashlib.sha256(token).digest()
    )


def _check_site(request: Request, external_url: str | None) -> None:
    """Any web page can make a browser call loopback: directly, or by pointing its own name there."""
    host, origin = request.headers.get("Host", "").lower(), request.headers.get("Origin")
    external = urlsplit((external_url or "").lower())
    name = ""
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
    if not is_loopback(name) and name != external.hostname:
        raise HTTPException(403, FOREIGN_HOST)
    if origin not in (None, f"http://{host}", f"https://{host}", f"{external.scheme}://{external.netloc}"):
        raise HTTPException(403, FOREIGN_ORIGIN)
