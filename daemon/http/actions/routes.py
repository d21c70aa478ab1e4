"""The routes of the actions."""

from fastapi import APIRouter

from tfwatch.daemon.http.actions import findings
from tfwatch.daemon.http.actions.plans import plans
from tfwatch.daemon.http.signin.addresses import ACTIONS
from tfwatch.daemon.live import Live
from tfwatch.daemon.queues import Queue


def actions(live: Live, queue: Queue) -> APIRouter:
    router = APIRouter(prefix=ACTIONS, include_in_schema=False)
    router.include_router(findings.router)
    router.include_router(plans(live, queue))
    return router
