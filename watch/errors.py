"""Refusals that the API tells apart by status code."""

from collections.abc import Sequence

from tfwatch.config.errors import UserError


class NotFoundError(UserError):
    pass


class AmbiguousError(UserError):
    def __init__(self, message: str, candidates: Sequence[tuple[str, str]] = ()) -> None:
        super().__init__(message)
        self.candidates = candidates  # Each a workspace and an address.


class OutOfOrderError(UserError):
    """A run is older than the last one recorded."""


class NotReadyError(UserError):
    """The daemon has done nothing, and the same request will work in a moment."""


class TaskFailedError(UserError):
    """A daemon could not do what an admin asked."""

    def __init__(self, message: str, detail: str) -> None:
        super().__init__(message)
        self.detail = detail  # May quote secrets, like a failed run's.


class SignInError(UserError):
    """The identity provider is away, is misconfigured, or would not vouch for someone."""


class ForbiddenError(UserError):
    """Someone has signed in, and may not do this."""
