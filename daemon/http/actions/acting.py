"""What all actions share: who acts, how that is recorded, and the way back to their page."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated

import structlog
from fastapi import Depends, Request, Response

from tfwatch.config.errors import UserError
from tfwatch.daemon.http.signin.addresses import ACTIONS, Addresses, see_other
from tfwatch.daemon.http.signin.forms import check_form
from tfwatch.daemon.http.signin.sessions import SignedIn
from tfwatch.watch.activity import Activity, ActivityKind, record_activity
from tfwatch.watch.queries.explain import explain_finding
from tfwatch.watch.views import Explanation
from tfwatch.watch.watcher import Watcher

DOUBLE_CLICK = timedelta(seconds=10)

log = structlog.get_logger()


@dataclass(frozen=True)
class Actor:
    """A writer. The gate lets nobody else reach an action."""

    watcher: Watcher
    addresses: Addresses
    signed_in: SignedIn
    back: str  # The page that they acted on.

    @property
    def name(self) -> str:
        return self.signed_in.person.name

    def has_just(self, author: str, at: datetime) -> bool:
        """Whether that was this person, so lately that a request for the same only repeats it."""
        return author == self.name and at > self.watcher.now() - DOUBLE_CLICK

    def record(
        self,
        kind: ActivityKind,
        summary: str,
        workspace: str | None,
        *,
        group: str | None = None,
        warnings: Sequence[str] = (),
        at: datetime | None = None,
    ) -> int:
        """In the log first, which does not depend on the database."""
        who = {"user": self.name, "subject": self.signed_in.person.subject}
        log.info("action", action=kind, summary=summary, workspace=workspace, **who)
        done = Activity(at or self.watcher.now(), self.name, kind, summary, workspace, group, warnings)
        return record_activity(self.watcher, done)

    def go_back(self, done: int | None = None) -> Response:
        return see_other(self.addresses.page(self.back, done))

    def go_wait(self, route: str, **query: str | None) -> Response:
        return see_other(self.addresses.url(f"{ACTIONS}{route}", **query, back=self.back))

    def open_finding(self, finding_id: int) -> Explanation:
        """The use cases go by address, where another finding may since have opened."""
        explanation = explain_finding(self.watcher, finding_id)
        if explanation.finding.resolved_at:
            raise UserError(f"Finding {finding_id} has been resolved since that page was loaded.")
        return explanation


def _waiting(request: Request, back: str = "") -> Actor:
    visitor = request.state.visitor
    return Actor(visitor.live.watcher, visitor.sessions.addresses, visitor.signed_in, back)


Waiting = Annotated[Actor, Depends(_waiting)]


def _posting(actor: Waiting, _: Annotated[None, Depends(check_form)]) -> Actor:
    return actor


Posting = Annotated[Actor, Depends(_posting)]
