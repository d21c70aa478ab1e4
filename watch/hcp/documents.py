"""The API's JSON:API documents, and the few attributes that tfwatch reads from them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from tfwatch.engine.failures import Failure, FailureKind, RunFailed

T = TypeVar("T")

# Ids become parts of paths and links.
Word = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{1,200}\Z")]
Instant = Annotated[datetime, Meta(tz=True)]


class _Identifier(Struct):
    id: str


class _Relationship(Struct):
    data: _Identifier | list[Any] | None = None


class ApiObject(Struct):
    id: Word
    attributes: dict[str, Any] = {}
    relationships: dict[str, _Relationship | None] = {}

    def read(self, shape: type[T]) -> T:
        with _as_failure():
            return msgspec.convert(self.attributes, shape)

    def related(self, name: str) -> str | None:
        relationship = self.relationships.get(name)
        return relationship.data.id if relationship and isinstance(relationship.data, _Identifier) else None


class _Pagination(Struct, rename="kebab"):
    next_page: int | None = None
    total_count: int | None = None


class _Meta(Struct):
    pagination: _Pagination = msgspec.field(default_factory=_Pagination)


class _Compound(Struct, kw_only=True):
    included: list[ApiObject] = []

    def follow(self, start: ApiObject | None, relationship: str) -> ApiObject | None:
        """An id begins with its kind, so no two objects share one."""
        wanted = start.related(relationship) if start else None
        return next((each for each in self.included if each.id == wanted), None)


class OneObject(_Compound):
    data: ApiObject


class PageOfObjects(_Compound):
    data: list[ApiObject]
    meta: _Meta = msgspec.field(default_factory=_Meta)

    @property
    def is_last(self) -> bool:
        return self.meta.pagination.next_page is None


class WorkspaceAttributes(Struct, rename="kebab"):
    name: str
    execution_mode: str | None = None
    working_directory: str | None = None


class ProjectAttributes(Struct):
    name: str


class RunTimes(Struct, frozen=True, rename="kebab"):
    planning_at: Instant | None = None
    planned_at: Instant | None = None
    applying_at: Instant | None = None
    applied_at: Instant | None = None


class VariableAttributes(Struct):
    key: str


class StateAttributes(Struct, rename="kebab"):
    created_at: Instant
    hosted_state_download_url: str | None = None


class RunAttributes(Struct, rename="kebab"):
    status: str
    created_at: Instant
    status_timestamps: RunTimes | None = None
    source: str | None = None
    plan_only: bool | None = None
    save_plan: bool | None = None
    is_destroy: bool | None = None
    refresh: bool | None = None
    refresh_only: bool | None = None
    target_addrs: list[str] | None = None
    replace_addrs: list[str] | None = None
    invoke_action_addrs: list[str] | None = None
    variables: list[VariableAttributes] | None = None


class PlanAttributes(Struct):
    status: str


class VersionAttributes(Struct):
    speculative: bool | None = None
    provisional: bool | None = None


class IngressAttributes(Struct, rename="kebab"):
    commit_sha: str | None = None
    commit_message: str | None = None
    branch: str | None = None
    clone_url: str | None = None
    is_pull_request: bool | None = None


class AssessmentAttributes(Struct, rename="kebab"):
    created_at: Instant
    succeeded: bool | None = None


def decode(document: bytes, shape: type[T]) -> T:
    with _as_failure():
        return msgspec.json.decode(document, type=shape)


@contextmanager
def _as_failure() -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError):
        message = "The answer is not one of HCP Terraform's API"
        advice = "Check `hostname`, and any proxy in between."
        raise RunFailed(Failure(FailureKind.BACKEND, message, advice, transient=True)) from None
