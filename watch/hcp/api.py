"""GET requests, and no others. The token goes only to the API, and no error quotes a link or an answer."""

import io
from collections.abc import Iterator, Mapping
from contextlib import suppress
from http.client import responses
from typing import NamedTuple

import httpx

from tfwatch.alerts.sending import UndeliveredError, explained, new_client, retry_after
from tfwatch.config.errors import Stopped
from tfwatch.config.hcp import HcpOrganization
from tfwatch.config.stop import Stop
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.watch.hcp.documents import PageOfObjects, decode
from tfwatch.watch.hcp.limits import RateLimits, limits_of

MAX_DOCUMENT_BYTES = 32 << 20
MAX_REDIRECTS = 3
MAX_REFUSALS = 10
READ_TIMEOUT_SECONDS = 20
MIN_PAUSE_SECONDS, MAX_PAUSE_SECONDS = 0.1, 120
TRY_AGAIN = "Check `hostname`, and that the service is up. The next poll carries on where this one stopped."

Query = Mapping[str, str | int]


class Permission(NamedTuple):
    """What a request is for, and what it takes. The API answers 404 both for absent and for not allowed."""

    subject: str
    advice: str


class WithheldError(RunFailed):
    """It is not there, or the token may not read it."""


class UnusableError(RunFailed):
    """It is there, and asking again would not make it readable."""


class _Reply(NamedTuple):
    response: httpx.Response
    content: bytes


class HcpApi:
    def __init__(
        self, entry: HcpOrganization, stop: Stop, seconds: float, limits: RateLimits | None = None
    ) -> None:
        """All of its requests, with their waits, must end within those `seconds`."""
        self._host, self._stop = entry.hostname, stop
        self._limits = limits or limits_of(entry.hostname, entry.token)
        self._deadline = self._limits.clock() + seconds
        self._authorization = {"Authorization": f"Bearer {entry.token.get_secret_value()}"}
        try:
            self._client = new_client({"User-Agent": "tfwatch"})
        except UndeliveredError as error:
            raise self._unreachable(self._host, error) from None

    def close(self) -> None:
        self._client.close()

    def document(self, path: str, needs: Permission, query: Query | None = None) -> bytes:
        reply = self._ask(f"/api/v2{path}", query, MAX_DOCUMENT_BYTES, needs)
        if reply.response.is_redirect:
            message = f"{self._host} redirects requests for its API, and the token follows no redirect"
            raise RunFailed(Failure(FailureKind.BACKEND, message, "Set `hostname` to where it is now."))
        return reply.content

    def pages(
        self, path: str, needs: Permission, query: Query, *, size: int, most: int
    ) -> Iterator[PageOfObjects]:
        for number in range(1, most + 1):
            paging = {"page[number]": number, "page[size]": size}
            yield (page := decode(self.document(path, needs, {**query, **paging}), PageOfObjects))
            if page.is_last:
                return

    def download(self, path: str, needs: Permission, max_bytes: int) -> bytes | None:
        """None while it is being made."""
        return self._follow(self._ask(f"/api/v2{path}", None, max_bytes, needs), needs, max_bytes)

    def download_from(self, link: str, needs: Permission, max_bytes: int) -> bytes | None:
        """An answer may give a part of the API as the link, or else the storage itself."""
        origin = f"https://{self._host}"
        if link.startswith(f"{origin}/api/"):
            reply = self._ask(link.removeprefix(origin), None, max_bytes, needs)
        elif link.startswith("https://"):
            reply = self._get(link, {}, max_bytes, needs)
        else:
            raise self._withheld(needs)
        return self._follow(reply, needs, max_bytes)

    def _follow(self, reply: _Reply, needs: Permission, max_bytes: int) -> bytes | None:
        """The link that the API redirects to is a secret, and needs no token."""
        response, content = reply
        for _ in range(MAX_REDIRECTS):
            link = response.next_request.url if response.next_request else None
            if link is None or link.scheme != "https":
                break
            response, content = self._get(link, {}, max_bytes, needs)
        if response.status_code == httpx.codes.NO_CONTENT:
            return None
        if response.status_code in (httpx.codes.NOT_FOUND, httpx.codes.GONE):
            raise self._withheld(needs)
        if response.status_code != httpx.codes.OK:
            message = f"The link to {needs.subject} answered {_status(response)}"
            advice = f"Check that this machine can reach the storage behind {self._host}, over HTTPS."
            raise RunFailed(Failure(FailureKind.BACKEND, message, advice, transient=True))
        return content

    def _ask(self, path: str, query: Query | None, max_bytes: int, needs: Permission) -> _Reply:
        lists_runs = path.endswith("/runs")
        url = httpx.URL(f"https://{self._host}{path}", params=query)
        for _ in range(MAX_REFUSALS):
            while wait := self._limits.take(lists_runs=lists_runs):
                self._pause(wait)
            reply = self._get(url, self._authorization, max_bytes, needs)
            if reply.response.status_code != httpx.codes.TOO_MANY_REQUESTS:
                self._check(reply.response, needs)
                return reply
            self._limits.refused(_until_reset(reply.response), lists_runs=lists_runs)
        raise self._limited()

    def _pause(self, seconds: float) -> None:
        if self._limits.clock() + seconds > self._deadline:
            raise self._limited()
        if self._stop.wait(seconds):
            raise Stopped

    def _get(
        self, url: httpx.URL | str, headers: Mapping[str, str], max_bytes: int, needs: Permission
    ) -> _Reply:
        content = io.BytesIO()
        self._client.cookies.clear()  # One that the API set could stand in for the token.
        try:
            self._check_time()
            with self._client.stream(
                "GET", url, headers=headers, timeout=READ_TIMEOUT_SECONDS, follow_redirects=False
            ) as response:
                for chunk in response.iter_bytes() if response.is_success else ():
                    self._check_time()
                    if content.tell() + len(chunk) > max_bytes:
                        raise too_large(needs, max_bytes)
                    content.write(chunk)
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError, UnicodeError) as error:
            where = self._host if headers else f"the storage behind {self._host}"
            raise self._unreachable(where, explained(error)) from None
        return _Reply(response, content.getvalue())

    def _check_time(self) -> None:
        if self._stop.is_set():
            raise Stopped
        if self._limits.clock() > self._deadline:
            raise TimeoutError

    def _check(self, response: httpx.Response, needs: Permission) -> None:
        status = response.status_code
        if status == httpx.codes.UNAUTHORIZED:
            message = f"{self._host} does not accept the token"
            advice = "It is wrong or has expired. Put a user's or a team's token in `token`, under `hcp`."
            raise RunFailed(Failure(FailureKind.CREDENTIALS, message, advice))
        if status in (httpx.codes.FORBIDDEN, httpx.codes.NOT_FOUND):
            raise self._withheld(needs)
        message = f"{self._host} answered {_status(response)} when asked for {needs.subject}"
        if status == httpx.codes.UNPROCESSABLE_ENTITY:
            advice = "Use Terraform 0.12 or later there: older versions give no plan as JSON."
            raise UnusableError(Failure(FailureKind.ENGINE, message, advice))
        if response.is_error:
            raise RunFailed(Failure(FailureKind.BACKEND, message, TRY_AGAIN, transient=True))

    def _withheld(self, needs: Permission) -> WithheldError:
        message = f"{self._host} does not show {needs.subject} to the token"
        return WithheldError(Failure(FailureKind.CREDENTIALS, message, needs.advice))

    def _unreachable(self, where: str, error: UndeliveredError) -> RunFailed:
        return RunFailed(
            Failure(FailureKind.BACKEND, f"Cannot read from {where}: {error}", TRY_AGAIN, transient=True)
        )

    def _limited(self) -> RunFailed:
        message = f"The token has reached its rate limit on {self._host}"
        advice = "Give tfwatch a team's token of its own, or a longer `schedule`."
        return RunFailed(Failure(FailureKind.BACKEND, message, advice, transient=True))


def too_large(needs: Permission, max_bytes: int) -> UnusableError:
    message = f"The download of {needs.subject} is larger than {max_bytes:,} bytes"
    return UnusableError(
        Failure(FailureKind.OTHER, message, "If that is as it should be, raise `max_upload`.")
    )


def _status(response: httpx.Response) -> str:
    return f"{response.status_code} {responses.get(response.status_code, '')}".strip()


def _until_reset(response: httpx.Response) -> float:
    """Here that header is a number of seconds, with a fraction, and no timestamp."""
    seconds = retry_after(response) or 1.0
    with suppress(KeyError, ValueError):
        seconds = float(response.headers["X-RateLimit-Reset"])
    return min(MAX_PAUSE_SECONDS, max(MIN_PAUSE_SECONDS, seconds))
