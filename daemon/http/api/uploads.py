"""Receive a plan that was made elsewhere. It is only ever in memory, and so is its source."""

import asyncio
import io
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import Field
from starlette.requests import ClientDisconnect

from tfwatch.config.fields import Name
from tfwatch.daemon.http.api.labels import Pair
from tfwatch.daemon.http.api.parameters import CallersClone, Moment
from tfwatch.daemon.http.api.unpacking import unpack
from tfwatch.daemon.live import Live
from tfwatch.watch.remote.wire import HISTORY_WANTED, PREFACED_PLAN, HistoryWanted
from tfwatch.watch.requests import Applied, ApplyReport, Clone, Submission
from tfwatch.watch.runs import ingest
from tfwatch.watch.views import Ingested
from tfwatch.watch.watcher import Watcher

AT_ONCE = 2
STALL_SECONDS = 30
BODY = {
    "required": True,
    "description": "What `terraform show -json PLAN` prints. It may be compressed with gzip.",
    "content": {
        "application/json": {"schema": {"type": "object"}},
        PREFACED_PLAN: {"schema": {"type": "string", "format": "binary"}},
    },
}
ASKS = {"model": HistoryWanted, "description": "Only to `tfwatch ingest`, if it offers to read git history"}


class Particulars(ApplyReport):
    """An unknown parameter is refused: a misspelt `partial` would resolve findings that are still there."""

    workspace: Name = Field(description="Created if need be.")
    at: Moment | None = Field(default=None, description="Default: the plan's timestamp, else now.")
    serial: int | None = Field(default=None, ge=0, lt=2**63, description="The state's serial.")
    partial: bool = Field(default=False, description="Targeted, refresh-only or destroy: resolves nothing.")
    label: list[Pair] = Field(default=[], description="KEY=VALUE")


def uploads(live: Live) -> APIRouter:
    router = APIRouter()
    slots = asyncio.Semaphore(AT_ONCE)

    @router.post("/ingest", openapi_extra={"requestBody": BODY}, responses={HISTORY_WANTED: ASKS})
    async def ingest(
        request: Request, particulars: Annotated[Particulars, Query()], clone: CallersClone
    ) -> Ingested:
        """Record a plan. The same plan at the same time is taken once, so a retry is harmless."""
        if request.headers.get("Content-Encoding", "gzip").lower() not in ("gzip", "identity"):
            raise HTTPException(415, "Send the plan as it is, or compressed with gzip.")
        prefaced = request.headers.get("Content-Type", "").startswith(PREFACED_PLAN)
        async with slots:  # Until then the body waits on the network, and takes no memory here.
            body = await _receive(request)
            return await run_in_threadpool(_record, live.watcher, particulars, clone, body, prefaced)

    return router


async def _receive(request: Request) -> bytes:
    """The gate limits the size. A sender that stalls must not keep its slot."""
    body = io.BytesIO()
    chunks = request.stream()
    try:
        while chunk := await asyncio.wait_for(anext(chunks), STALL_SECONDS):
            body.write(chunk)
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The upload stopped before its end. Send it again.") from None
    return body.getvalue()


def _record(
    watcher: Watcher, particulars: Particulars, clone: Clone | None, body: bytes, prefaced: bool
) -> Ingested:
    capture, json, read_history = unpack(body, prefaced, particulars.serial, watcher.settings.max_upload)
    submission = Submission(
        workspace=particulars.workspace,
        capture=capture,
        json=json,
        at=particulars.at,
        after_apply=particulars.after_apply,
        applied=Applied(particulars.commit, clone),
        partial=particulars.partial,
        labels=dict(pair.split("=", 1) for pair in particulars.label),
        read_history=read_history,
    )
    return ingest.ingest(watcher, submission)  # The daemon delivers, so the sender waits for no receiver.
