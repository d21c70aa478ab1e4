"""Importing this does once, for all the forks, what each daemon would otherwise do as it starts."""

import gc

import alembic.command  # noqa: F401
import httpcore  # noqa: F401
import psutil  # noqa: F401
import uvicorn.lifespan.off
import uvicorn.loops.auto
import uvicorn.protocols.http.auto  # noqa: F401
from sqlalchemy.orm import configure_mappers

import tfwatch.diagnosis.outcomes
import tfwatch.engine.planner
import tfwatch.watch.history.reader  # noqa: F401
from tfwatch.config.settings import Settings

configure_mappers()
Settings.model_rebuild(force=True)
gc.disable()
