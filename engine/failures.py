"""Why a run failed, in a form that is safe to store."""

from enum import StrEnum

from msgspec import Struct, field

from tfwatch.config.errors import UserError


class FailureKind(StrEnum):
    SYNTAX = "syntax"
    VARIABLE = "variable"
    CREDENTIALS = "credentials"
    BACKEND = "backend"
    TIMEOUT = "timeout"
    KILLED = "killed"
    MISSING_STATE = "missing_state"
    SOURCE = "source"  # The code, a module or a provider could not be fetched.
    ENGINE = "engine"  # It is missing, or cannot plan this workspace.
    OTHER = "other"


class Failure(Struct, frozen=True):
    kind: FailureKind
    message: str  # One line, as in "main.tf:1: Unclosed configuration block".
    advice: str
    # Worth another try before the next scheduled run. Stored failures have it under its first name.
    transient: bool = field(default=False, name="passing")


EXCLUDED = Failure(
    FailureKind.ENGINE,
    "Terragrunt's `exclude` skips this unit",
    "To have it planned, take `no_run` out of that block.",
)


class RunFailed(UserError):  # noqa: N818 - named for the run's result
    def __init__(self, failure: Failure, detail: str = "") -> None:
        super().__init__(f"{failure.message.rstrip('.')}. {failure.advice}")
        self.failure = failure
        self.detail = detail  # May quote secrets: only `scan --verbose` shows it, and nothing stores it.


class Skipped(RunFailed):
    """There is no plan, because the workspace's own configuration asks for none. Nothing is wrong."""
