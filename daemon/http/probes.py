"""Health, readiness and metrics, which need neither the read token nor the write token."""

from collections.abc import AsyncIterator, Callable

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse, StreamingResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from tfwatch.daemon.http.sharing import SharedWork
from tfwatch.daemon.live import Live
from tfwatch.daemon.metrics.exposition import Exposition
from tfwatch.storage import facts
from tfwatch.storage.database import StorageError

# These routes are open to anyone, so the reason stays in the log.
NO_DATABASE = "the database cannot be read\n"
NOT_RECORDING = "runs cannot be recorded\n"


def probes(live: Live, scrape: Callable[[], Exposition]) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    shared = SharedWork(scrape)

    @router.get("/healthz")
    async def alive() -> Response:
        """Asks nothing of the database, since a restart would not bring that back."""
        return PlainTextResponse("ok\n")

    @router.get("/readyz")
    def ready() -> Response:
        try:
            with live.watcher.database.reading() as session:
                facts.key_id(session)
        except StorageError:
            return PlainTextResponse(NO_DATABASE, 503)
        return PlainTextResponse("ok\n") if live.recording.is_up else PlainTextResponse(NOT_RECORDING, 503)

    @router.get("/metrics")
    async def metrics() -> Response:
        """Fails whole: a scrape with no findings in it would resolve every alert."""
        try:
            exposition = await shared.result()
        except StorageError:
            return PlainTextResponse(NO_DATABASE, 503)
        headers = {"Content-Length": str(exposition.length), "Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
        return StreamingResponse(_streamed(exposition), headers=headers)

    return router


async def _streamed(exposition: Exposition) -> AsyncIterator[bytes]:
    for chunk in exposition.chunks():
        yield chunk
