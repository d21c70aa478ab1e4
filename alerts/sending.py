"""One attempt to send, which ends in time whatever the receiver does, and whose errors hold no URL."""

import socket
import ssl
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent import futures
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache, partial
from http.client import responses

import httpx
from pydantic import SecretStr

TIMEOUT_SECONDS = 10.0
GRACE_SECONDS = 2.0  # At shutdown, so that a message on its way is not sent again after the restart.
POLL_SECONDS = 0.1
MAX_RETRY_AFTER = 3600.0
# These find fault with one message. Any other status would meet the next message too.
REFUSALS = (400, 413, 422)
TOO_SLOW = "it did not answer in time"


class UndeliveredError(Exception):
    """Its text is ours alone, because a library's or a receiver's may quote the URL."""

    def __init__(self, reason: str, *, refused: bool = False, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.refused, self.retry_after = refused, retry_after


@dataclass(frozen=True)
class Deadline:
    seconds: float = TIMEOUT_SECONDS
    stop: threading.Event = field(default_factory=threading.Event)

    def wait_for(self, calls: Sequence[Callable[[], None]]) -> list[BaseException | None]:
        """Make the calls at once, and say how each ended. One that runs past the deadline is abandoned."""
        started = [_start(call) for call in calls]
        end = time.monotonic() + self.seconds
        while futures.wait(started, POLL_SECONDS).not_done and time.monotonic() < end:
            if self.stop.is_set():
                end = min(end, time.monotonic() + GRACE_SECONDS)
        return [each.exception() if each.done() else TimeoutError() for each in started]


def post(
    urls: Sequence[SecretStr], bodies: Sequence[bytes], deadline: Deadline, headers: Mapping[str, str] = {}
) -> None:
    """Send every JSON body to every URL. A URL that fails holds up none of the others."""

    def send(url: SecretStr) -> None:
        for body in bodies:
            # The answer's body is never read: it could be endless, or echo the URL.
            with client.stream("POST", url.get_secret_value(), content=body) as response:
                _check(response)

    # httpx times each read and not the whole, so closing the client is what ends an answer that trickles.
    with new_client({"Content-Type": "application/json", "User-Agent": "tfwatch", **headers}) as client:
        errors = deadline.wait_for([partial(send, url) for url in urls])
    for number, error in enumerate(errors, 1):
        if error:
            failure = explained(error)
            failure.args = (f"URL {number} of {len(urls)}: {failure}",) if len(urls) > 1 else failure.args
            raise failure from None


def explained(error: BaseException) -> UndeliveredError:
    if isinstance(error, UndeliveredError):
        return error
    if isinstance(error, TimeoutError | httpx.TimeoutException):
        return UndeliveredError(TOO_SLOW)
    while cause := error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, ssl.SSLCertVerificationError):
        return UndeliveredError("its certificate is not trusted; name its authority in SSL_CERT_FILE")
    if isinstance(error, socket.gaierror):
        return UndeliveredError("its host name does not resolve")
    if isinstance(error, ConnectionRefusedError):
        return UndeliveredError("it refused the connection")
    return UndeliveredError(f"the request failed ({type(error).__name__})")


def _start(call: Callable[[], None]) -> futures.Future[None]:
    """Not in a pool, whose threads would keep the process from exiting."""
    future = futures.Future[None]()

    def run() -> None:
        try:
            call()
            future.set_result(None)
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="send", daemon=True).start()
    return future


def new_client(headers: Mapping[str, str]) -> httpx.Client:
    try:
        return httpx.Client(headers=headers, timeout=TIMEOUT_SECONDS, verify=_trusted())
    except (OSError, ValueError, ImportError, httpx.InvalidURL):
        raise UndeliveredError("SSL_CERT_FILE or a proxy variable in the environment is unusable") from None


@cache
def _trusted() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _check(response: httpx.Response) -> None:
    if not response.is_success:
        status = response.status_code
        raise UndeliveredError(
            f"it answered {status} {responses.get(status, '')}".strip(),
            refused=status in REFUSALS,
            retry_after=retry_after(response),
        )


def retry_after(response: httpx.Response) -> float:
    return min(_seconds(response.headers.get("Retry-After", "")), MAX_RETRY_AFTER)


def _seconds(header: str) -> float:
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(header)
        return max(0.0, (date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
    return 0
