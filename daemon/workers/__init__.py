"""Many machines: `serve` puts jobs on Procrastinate's queue in PostgreSQL, and workers run them."""

from importlib.util import find_spec

from tfwatch.config.errors import UserError

if find_spec("procrastinate") is None:
    raise UserError("Workers need the `postgres` extra: install tfwatch[postgres].")
