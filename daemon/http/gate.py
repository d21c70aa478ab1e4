"""What every request passes through: the access rules, a limit on its body, and the response's headers."""

from dataclasses import dataclass

import structlog
from fastapi import HTTPException, Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tfwatch.daemon.http.access import Access
from tfwatch.daemon.http.refusals import refusal, too_large
from tfwatch.daemon.http.signin.admission import admit
from tfwatch.daemon.http.signin.sessions import Sessions
from tfwatch.daemon.http.visitor import Visitor
from tfwatch.daemon.live import Live
from tfwatch.watch.remote.wire import API

MAX_BODY_BYTES = 1 << 20
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
FAULT = "tfwatch met a fault of its own. The daemon's log has the details; please report it."

log = structlog.get_logger()


@dataclass(frozen=True)
class Gate:
    app: ASGIApp
    access: Access
    live: Live

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, watcher = Request(scope), self.live.watcher
        settings = watcher.settings
        request.state.visitor = Visitor(request, self.live, Sessions.of(watcher), self.access.has_token)
        begun = False

        async def send_with_headers(message: Message) -> None:
            nonlocal begun
            if message["type"] == "http.response.start":
                begun = True
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        try:
            if turned_away := await admit(request.state.visitor, self.access, settings):
                await turned_away(scope, receive, send_with_headers)
                return
            request.state.is_admin = self.access.is_admin(request)
            if scope["path"] == f"{API}/ingest":
                limited = _limited(request, receive, settings.max_upload, too_large(settings.max_upload))
            else:
                small = HTTPException(413, f"The request is larger than {MAX_BODY_BYTES >> 20} MB.")
                limited = _limited(request, receive, MAX_BODY_BYTES, small)
            await self.app(scope, limited, send_with_headers)
        except HTTPException as error:
            response = refusal(request, error.status_code, error.detail, error.headers)
            await response(scope, receive, send_with_headers)
        except Exception:  # Starlette would answer from outside the gate, and so without the headers.
            log.exception("request failed", method=request.method, path=scope["path"])
            if not begun:
                await refusal(request, 500, FAULT)(scope, receive, send_with_headers)


def _limited(request: Request, receive: Receive, most: int, excess: HTTPException) -> Receive:
    """Refuses at once a body that declares too great a length, and any other when it gets there."""
    if int(request.headers.get("Content-Length", 0)) > most:
        raise excess
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > most:
            raise excess
        return message

    return counting
