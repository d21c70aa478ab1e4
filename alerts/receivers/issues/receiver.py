"""Bring a repository's issues into step. The forge is read before every write, so none is made twice."""

import dataclasses
from collections.abc import Sequence
from contextlib import AbstractContextManager
from datetime import datetime, timedelta

import msgspec
from msgspec.structs import replace

from tfwatch.alerts import forges
from tfwatch.alerts.forges.api import RateLimitError, StatusError
from tfwatch.alerts.forges.interface import MAX_BODY_LENGTH, ForgeClient, Issue
from tfwatch.alerts.receivers.issues.members import RoutedEstate
from tfwatch.alerts.receivers.issues.moves import faults, follow_moves
from tfwatch.alerts.receivers.issues.state import Cursor, RepositoryState, Write
from tfwatch.alerts.receivers.issues.writes import by_issue, owed
from tfwatch.alerts.receivers.kinds import Pushed, StateReceiver, decoded
from tfwatch.alerts.sending import MAX_RETRY_AFTER, Deadline, UndeliveredError
from tfwatch.config.alerting import Issues
from tfwatch.config.forges import ForgeAccount
from tfwatch.config.settings import Settings
from tfwatch.findings.current import OpenFindings

LIST_EVERY = timedelta(minutes=10)  # With nothing to write, to see what people have closed and reopened.
OVERLAP = timedelta(minutes=2)  # Of one listing with the next, since a write may take a while to show.
PAUSE_SECONDS = 60  # After a rate limit that names no time, and after a write that may still be under way.
GONE = (301, 404, 410)  # Moved to another repository, or deleted.


@dataclasses.dataclass
class IssueTracker(StateReceiver):
    receiver: Issues
    account: ForgeAccount
    _login: str | None = None

    def state(self, workspaces: Sequence[OpenFindings], held: str, settings: Settings, now: datetime) -> str:
        state = decoded(held, RepositoryState)
        if state is None or state.repository != self.receiver.repository:
            state = RepositoryState(self.receiver.repository)
        estate = RoutedEstate(workspaces, self.receiver, settings.recurrence, now)
        state.follow_renames(estate.names)
        follow_moves(state, workspaces, now)
        state.issues = {n: replace(known, awaited=estate.awaited(known)) for n, known in state.issues.items()}
        occurrences = by_issue(state, estate)
        state.faults = faults(each.family.root for own in occurrences.values() for each in own if each.family)
        state.writes = owed(state, occurrences, settings.external_url, now)
        return state.encode()

    def push(self, state: str, now: datetime, lifetime: timedelta, deadline: Deadline) -> Pushed:
        held = msgspec.json.decode(state, type=RepositoryState)
        is_fresh = held.listed_at is not None and held.listed_at <= now < held.listed_at + LIST_EVERY
        if is_fresh and not held.writes:
            return Pushed(state)
        if held.writes and (pause := held.pause(forges.CLIENTS[self.account.type].write_limits, now)):
            return Pushed(state, pause=pause)
        try:
            # A push takes many requests. It ends well within its lease all the same.
            with self._connect(dataclasses.replace(deadline, seconds=1.5 * deadline.seconds)) as forge:
                is_done = self._list(forge, held, now) and self._write_all(forge, held, now)
        except UndeliveredError as error:
            if isinstance(error, RateLimitError):
                error.retry_after = error.retry_after or PAUSE_SECONDS * 2**held.limited
                held.limited += 1
            error.retry_after = min(error.retry_after, MAX_RETRY_AFTER)
            return Pushed(held.encode(), error=error)
        held.limited = 0
        return Pushed(held.encode(), more=not is_done)

    def send_test(self, now: datetime, deadline: Deadline) -> None:
        self.check_access(now, deadline)

    def send_not_recording(self, now: datetime, deadline: Deadline, *, ended: bool) -> None:
        """Nothing: without the database there is no lease, and each replica would open an issue."""

    def check_access(self, now: datetime, deadline: Deadline) -> str:
        """Leaves nothing behind. Returns the account's name."""
        with self._connect(deadline) as forge:
            forge.issues(login := forge.login(), now, page=1)
            forge.check_writing()
        return login

    def _connect(self, deadline: Deadline) -> AbstractContextManager[ForgeClient]:
        return forges.connect(self.account, self.receiver.repository, deadline)

    def _list(self, forge: ForgeClient, state: RepositoryState, now: datetime) -> bool:
        """Read what has changed. Returns whether the writes that are owed may go ahead."""
        login = self._login = self._login or forge.login()
        # One that goes on from an earlier push does not show what has been made since that began.
        may_write = state.cursor.page == 1
        while True:
            cursor = state.cursor
            page = forge.issues(login, cursor.since, cursor.page)
            for issue in page.issues:
                if issue.author.lower() == login.lower() and state.learn(issue, now):
                    may_write = False
            began = cursor.began or page.date
            if not page.has_next or not page.issues:
                state.cursor, state.listed_at = Cursor(since=began - OVERLAP), now
                return may_write
            state.cursor = Cursor(cursor.since, cursor.page + 1, began)
            if forge.api.is_late:
                return False

    def _write_all(self, forge: ForgeClient, state: RepositoryState, now: datetime) -> bool:
        """Returns whether that was all."""
        refusal = None
        for write in list(state.writes):
            state.written_at.append(now)
            try:
                issue = self._write(forge, write)
            except StatusError as error:
                refusal, state.refused = error, state.refused | {write.marker.group}
                if not error.refused:
                    break
            else:
                state.settle(write, issue)
                if issue is None:
                    return False
            if state.pause(forge.write_limits, now) or forge.api.is_late:
                break
        if refusal:
            raise refusal
        return not state.writes

    def _write(self, forge: ForgeClient, write: Write) -> Issue | None:
        if write.number is not None:
            return _edit(forge, write.number, write)
        try:
            return forge.create_issue(write.title or "", write.marker.above(write.body), self.receiver.labels)
        except UndeliveredError as error:
            was_turned_down = isinstance(error, StatusError) and error.status < 500
            if not was_turned_down and not isinstance(error, RateLimitError):
                # The forge may yet make it, and must have time to before we look.
                error.retry_after = max(error.retry_after, PAUSE_SECONDS)
            raise


def _edit(forge: ForgeClient, number: int, write: Write) -> Issue | None:
    """None if the issue has gone. A read tells that, as a write may fail alike for want of permission."""
    try:
        issue = forge.issue(number)
    except StatusError as error:
        if error.status in GONE:
            return None
        raise
    body = f"{write.body}\n\n{issue.body}" if write.marker.ended else write.body
    return forge.edit_issue(number, write.marker.above(body)[:MAX_BODY_LENGTH], write.title, write.is_open)
