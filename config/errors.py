"""The one exception that reaches users as a message and not as a traceback."""


class UserError(Exception):
    """Something could not be done. The message says what, and what to do next; it holds no secret."""


class Stopped(Exception):  # noqa: N818 - a request that was honoured, not a fault
    """Work was abandoned because tfwatch is shutting down."""
