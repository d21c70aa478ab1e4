"""Health, readiness and metrics, which need neither the read token nor the write token."""

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest

from tfwatch.daemon.live import Live
from tfwatch.storage import facts
from tfwatch.storage.database import StorageError

# These routes are open to anyone, so the reason stays in the log.
NO_DATABASE = "the database cannot be read\n"
NOT_RECORDING = "runs cannot be recorded\n"


def probes(live: Live, registry: CollectorRegistry) -> APIRouter:
    router = APIRouter(include_in_schema=False)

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
    def metrics() -> Response:
        """Fails whole: a scrape with no findings in it would resolve every alert."""
        try:
            return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
        except StorageError:
            return PlainTextResponse(NO_DATABASE, 503)

    return router
