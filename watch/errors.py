"""Refusals that the API tells apart by status code."""

from tfwatch.config.errors import UserError


class NotFoundError(UserError):
    pass


class AmbiguousError(UserError):
    pass


class OutOfOrderError(UserError):
    """A run is older than the last one recorded."""


class NotReadyError(UserError):
    """The daemon has done nothing, and the same request will work in a moment."""
