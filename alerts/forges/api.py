"""Requests to one forge. They go to no other host, end in time, and fail in words that hold no token."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from http.client import responses
from typing import NamedTuple, TypeVar

import httpx
import msgspec

from tfwatch.alerts.sending import REFUSALS, Deadline, UndeliveredError, explained, new_client, retry_after

T = TypeVar("T")

MAX_ANSWER_BYTES = 64 << 20
REMEDIES = {
    401: "the `token` is wrong, or has expired",
    403: "the `token` may not do that, or the repository is archived",
    404: "the repository is not there, has no issues or pull requests, or is hidden from the `token`",
    410: "the repository has its issues turned off",
    423: "the repository is archived",
}
MOVED = "redirects are not followed, so give the address that it has now"


class StatusError(UndeliveredError):
    def __init__(self, status: int, wait: float = 0) -> None:
        answered = f"it answered {status} {responses.get(status, '')}".strip()
        remedy = MOVED if httpx.codes.is_redirect(status) else REMEDIES.get(status)
        reason = f"{answered}; {remedy}" if remedy else answered
        super().__init__(reason, refused=status in REFUSALS, retry_after=wait)
        self.status = status


class RateLimitError(UndeliveredError):
    """`retry_after` is 0 if the forge did not say for how long."""

    def __init__(self, wait: float) -> None:
        super().__init__("the token has reached its rate limit", retry_after=wait)


class ApiReply(NamedTuple):
    response: httpx.Response
    content: bytes

    def read(self, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self.content, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise UndeliveredError("its answer is not one of that API; check `type` and `url`") from None

    @property
    def has_next_page(self) -> bool:
        """Pages are asked for by number. The link itself could lead to any host."""
        return "next" in self.response.links or bool(self.response.headers.get("X-Next-Page"))

    @property
    def date(self) -> datetime:
        """By the forge's clock, which need not agree with ours."""
        with suppress(ValueError, OverflowError):
            return parsedate_to_datetime(self.response.headers.get("Date", "")).replace(tzinfo=UTC)
        return datetime.now(UTC)


class Api:
    def __init__(self, url: str, headers: Mapping[str, str], deadline: Deadline) -> None:
        self._url, self._deadline, self._end = url, deadline, time.monotonic() + deadline.seconds
        self._client = new_client({"User-Agent": "tfwatch", **headers})

    @property
    def is_late(self) -> bool:
        """Whether to leave further work for next time, so that no request is cut short."""
        return self._deadline.stop.is_set() or self._end - time.monotonic() < self._deadline.seconds / 2

    def get(self, path: str, **query: str | int | None) -> ApiReply:
        given = {name: value for name, value in query.items() if value is not None}
        return self._exchange(partial(self._client.build_request, "GET", self._url + path, params=given))

    def send(self, method: str, path: str, **fields: object) -> ApiReply:
        given = {name: value for name, value in fields.items() if value is not None}
        return self._exchange(partial(self._client.build_request, method, self._url + path, json=given))

    def close(self) -> None:
        self._client.close()

    def _exchange(self, request: Callable[[], httpx.Request]) -> ApiReply:
        replies: list[ApiReply] = []
        left = replace(self._deadline, seconds=self._end - time.monotonic())
        if error := left.wait_for([lambda: replies.append(self._receive(request()))])[0]:
            raise explained(error) from None
        return _checked(replies[0])

    def _receive(self, request: httpx.Request) -> ApiReply:
        response, content = self._client.send(request, stream=True, follow_redirects=False), bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > MAX_ANSWER_BYTES:
                raise UndeliveredError("its answer is too long")
        return ApiReply(response, bytes(content))


def _checked(reply: ApiReply) -> ApiReply:
    response = reply.response
    if response.is_success:
        return reply
    wait = retry_after(response) or _until_reset(reply)
    # GitHub's 403 is a refusal or a limit. A secondary limit may show only in the message.
    is_limit = response.status_code == 403 and (wait or b"rate limit" in reply.content.lower())
    if is_limit or response.status_code == 429:
        raise RateLimitError(wait)
    raise StatusError(response.status_code, wait)


def _until_reset(reply: ApiReply) -> float:
    for prefix in ("X-RateLimit", "RateLimit"):  # GitHub's, and GitLab's.
        if reply.response.headers.get(f"{prefix}-Remaining") == "0":
            with suppress(KeyError, ValueError, OverflowError):
                return max(0.0, int(reply.response.headers[f"{prefix}-Reset"]) - reply.date.timestamp() + 1)
    return 0
