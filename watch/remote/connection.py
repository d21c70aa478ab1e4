"""Requests to one daemon, with every way that they can fail put into words that hold no secret."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TypeVar
from urllib.parse import quote

import httpx
from pydantic import ValidationError

from tfwatch.config.errors import UserError
from tfwatch.config.loopback import is_loopback
from tfwatch.config.secrets import read_secret
from tfwatch.diagnosis.masking import without_passwords
from tfwatch.watch.errors import NotReadyError
from tfwatch.watch.remote.wire import (
    API,
    HISTORY_WANTED,
    RESOURCE_HEADER,
    HistoryWanted,
    HistoryWantedError,
)
from tfwatch.watch.requests import Asked
from tfwatch.watch.views import Refusal, View

V = TypeVar("V", bound=View)
Query = Mapping[str, str | int | Sequence[str] | None]

TIMEOUT = httpx.Timeout(60, connect=10)
# An upload waits for a free slot, and then for the diagnosis.
UPLOAD_TIMEOUT = httpx.Timeout(600, connect=10)
OUTAGES = (502, 503, 504)


class OutageError(UserError):
    """The daemon, or its database, cannot be reached just now."""


class Connection:
    def __init__(
        self, server: str, transport: httpx.BaseTransport | None = None, *, as_admin: bool = False
    ) -> None:
        url = _parse(server)
        self.as_admin = as_admin
        self.url = url.copy_with(userinfo=b"")
        token = (_token("TFWATCH_ADMIN_TOKEN") if as_admin else None) or _token("TFWATCH_TOKEN")
        if token or url.userinfo:
            self.require_privacy("the token" if token else "the password")
        try:
            self._client = httpx.Client(
                base_url=f"{self}{API}",
                headers={b"Authorization": b"Bearer " + token} if token else None,
                auth=(url.username, url.password) if url.userinfo and not token else None,
                # Naming a transport keeps HTTP_PROXY from carrying what is meant for this machine off it.
                transport=transport or (httpx.HTTPTransport() if is_loopback(url.host) else None),
                follow_redirects=False,
            )
        except (
            OSError,
            ValueError,
            ImportError,
            httpx.InvalidURL,
        ):  # Their messages may quote a proxy's URL.
            raise UserError(
                "Cannot set up a connection. Check that SSL_CERT_FILE names a file of certificates, "
                "and that HTTPS_PROXY, HTTP_PROXY and ALL_PROXY are http:// or https:// URLs."
            ) from None

    def __str__(self) -> str:
        return str(self.url).rstrip("/")

    def require_privacy(self, secret: str) -> None:
        allowed = os.environ.get("TFWATCH_ALLOW_HTTP", "").strip().lower() in ("1", "true", "yes")
        if self.url.scheme == "http" and not is_loopback(self.url.host) and not allowed:
            raise UserError(
                f"Not sending {secret} to {self} over plain HTTP. Use https://, "
                "or set TFWATCH_ALLOW_HTTP=1 if you trust the network in between."
            )

    def get(self, view: type[V], path: str, **query: str | int | Sequence[str] | None) -> V:
        return self.ask(view, "GET", path, query)

    def post(self, view: type[V], path: str, request: Asked, headers: Mapping[str, str] = {}) -> V:
        body = request.model_dump_json(exclude_defaults=True).encode()  # An older daemon refuses a new key.
        return self.ask(
            view, "POST", path, body=body, headers={"Content-Type": "application/json", **headers}
        )

    def ask(
        self,
        view: type[V],
        method: str,
        path: str,
        query: Query | None = None,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: httpx.Timeout = TIMEOUT,
    ) -> V:
        params = {name: value for name, value in (query or {}).items() if value is not None}
        if isinstance(typed := params.get("resource"), str) and (public := without_passwords(typed)) != typed:
            params["resource"] = public
            headers = {**(headers or {}), RESOURCE_HEADER: quote(typed, errors="replace")}
        try:
            response = self._client.request(
                method, path, params=params, content=body, headers=headers, timeout=timeout
            )
        except (UnicodeError, httpx.InvalidURL):
            raise UserError(
                "An argument is too long, or is not Unicode text. Check what you typed."
            ) from None
        except httpx.RequestError as error:
            raise self._unreachable(error) from None
        if not response.is_success:
            raise self._refusal(response)
        try:
            return view.model_validate_json(response.content)
        except ValidationError:
            raise UserError(
                f"Cannot understand the answer from {self}. "
                "Check that --server names a tfwatch daemon, and one no newer than this command."
            ) from None

    def _unreachable(self, error: httpx.RequestError) -> OutageError:
        # A protocol error quotes what the other side sent, which may be our own request.
        reason = "the connection broke" if isinstance(error, httpx.ProtocolError) else str(error).rstrip(".")
        advice = "Check --server, and that `tfwatch serve` is running there."
        if "CERTIFICATE_VERIFY_FAILED" in reason:
            advice = "Set SSL_CERT_FILE to the certificate of the authority that signed it."
        return OutageError(f"Cannot reach {self}: {reason or 'no answer'}. {advice}")

    def _refusal(self, response: httpx.Response) -> UserError:
        code = response.status_code
        kind = OutageError if code in OUTAGES else UserError
        with suppress(ValidationError):
            if code == HISTORY_WANTED:
                return HistoryWantedError.of(HistoryWanted.model_validate_json(response.content))
            message = Refusal.model_validate_json(response.content).error
            if "openapi.json" in message:  # It does not know the route, or a key.
                message += " The daemon may be older than this command: upgrade it first."
            return (NotReadyError if code == 503 and "Retry-After" in response.headers else kind)(message)
        if response.is_redirect:
            advice = "tfwatch follows no redirect, so give --server the final address."
        elif code == 413:
            advice = "Raise the body size limit of the proxy in front of the daemon."
        else:
            advice = "That is not tfwatch's own answer: check --server, and any proxy in between."
        return kind(f"{self} answered {code} {httpx.codes.get_reason_phrase(code)}".strip() + f". {advice}")


def _parse(server: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(server.strip())
        # A password with an unescaped / ? or # in it spills into these, which messages would print.
        spilt = "@" in url.path or url.query or url.fragment
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16 and not spilt:
            return url
    raise UserError("--server takes a URL, as in https://tfwatch.example.com or http://127.0.0.1:9750.")


def _token(variable: str) -> bytes | None:
    token = read_secret(variable)
    if token and min(token) < ord(" "):
        raise UserError(f"{variable} holds a line break or a control character. Give it the token alone.")
    return token
