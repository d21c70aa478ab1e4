"""Queue a message wherever a workspace's open findings differ from what a receiver was notified of."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tfwatch.alerts import messages
from tfwatch.alerts.messages import Event, Item, Message, Outage
from tfwatch.alerts.routing import is_failing, routed
from tfwatch.config.alerting import Receiver, Route, Webhook, separately
from tfwatch.config.settings import Settings
from tfwatch.diagnosis.model import Hazard, Verdict
from tfwatch.findings.cascades import Family
from tfwatch.findings.current import OpenFindings, read_open_findings
from tfwatch.findings.real_changes import RealChange, in_family
from tfwatch.storage import outbox
from tfwatch.storage.database import Session
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import AnnouncedRow, OutboxRow, WorkspaceRow

# A program must get every finding, so more than this make several messages. People get a count.
MAX_IN_A_WEBHOOK = 200


class NotifiedFinding(Struct, frozen=True, omit_defaults=True):
    """A finding that was announced. `phantom` and `hazards` only ever grow, so each is news once."""

    item: Item
    phantom: bool = False
    hazards: tuple[Hazard, ...] = ()
    silenced: bool = False
    # Of it and its cascade, as they last were. What they gain is news.
    outside_edits: dict[int, int] = {}
    pending: tuple[RealChange, ...] = ()


class Notified(Struct, frozen=True, omit_defaults=True):
    findings: dict[int, NotifiedFinding] = {}
    failure: Outage | None = None
    resets: int = 0  # The workspace's count at the time.


def announce(
    session: Session,
    workspace: WorkspaceRow,
    settings: Settings,
    now: datetime,
    only: Sequence[Receiver] = (),
) -> None:
    """Call it in the transaction that changed the workspace, and once for a retirement. It needs no URL."""
    receivers = only or [each for each in separately(*settings.notify) if not each.holds_state]
    if not receivers:
        return
    (current,) = read_open_findings(session, [workspace], settings.ignore, now)
    rows = outbox.announced(session, workspace.id)
    for receiver in receivers:
        row = rows.get(receiver.name) or AnnouncedRow(
            workspace_id=workspace.id, receiver=receiver.name, told="{}"
        )
        stored = msgspec.json.decode(row.told, type=Notified)
        before, withdrawn = _less_withdrawn(stored, current)
        after = _to_notify(before, current, receiver, settings, now)
        if after != stored:
            row.told = msgspec.json.encode(after).decode()
            outbox.add(session, row)
        for event, findings, failure in _news(before, after, withdrawn, current, receiver):
            size = MAX_IN_A_WEBHOOK if isinstance(receiver, Webhook) else len(findings) or 1
            for start in range(0, len(findings) or 1, size):
                message = Message(
                    event=event,
                    at=now.replace(microsecond=0),
                    workspace=workspace.name,
                    labels=workspace.labels,
                    url=messages.workspace_link(workspace.name, settings.external_url),
                    findings=tuple(findings[start : start + size]),
                    failure=failure,
                    resources=workspace.resources if event is Event.RETIRED else None,
                )
                queue(session, receiver.name, message, now)


def has_unannounced(
    current: OpenFindings, route: Route, told: str | None, settings: Settings, now: datetime
) -> bool:
    """Whether a finding is routed to a receiver that has not heard of it."""
    notified = msgspec.json.decode(told or "{}", type=Notified).findings
    found = routed(current, route, settings.recurrence, notified, now)
    return any(family.root.id not in notified for family in found)


def queue(session: Session, receiver: str, message: Message, now: datetime) -> None:
    text = msgspec.json.encode(message).decode()
    outbox.add(
        session, OutboxRow(receiver=receiver, workspace=message.workspace, created_at=now, message=text)
    )


def _less_withdrawn(stored: Notified, current: OpenFindings) -> tuple[Notified, list[Item]]:
    """A reset, unlike a verdict that wobbles, takes back what was said. The finding is then routed afresh."""
    if stored.resets == current.workspace.resets:
        return stored, []
    unproven = {f.id for f in current.findings if f.diagnosis.verdict is not Verdict.PHANTOM}
    kept = {key: known for key, known in stored.findings.items() if not (known.phantom and key in unproven)}
    withdrawn = [replace(known.item, reset=True) for key, known in stored.findings.items() if key not in kept]
    return replace(stored, findings=kept), withdrawn


def _to_notify(
    before: Notified, current: OpenFindings, receiver: Receiver, settings: Settings, now: datetime
) -> Notified:
    workspace = current.workspace
    if workspace.retired:
        return Notified()
    # Whoever was notified of a finding gets its end, even if it is silenced or routed elsewhere by then.
    findings = {
        finding.id: replace(known, silenced=finding.id in current.silenced)
        for finding in current.findings
        if (known := before.findings.get(finding.id))
    }
    for family in routed(current, receiver, settings.recurrence, before.findings, now):
        item = messages.item(family, workspace.name, settings.external_url)
        findings[item.id] = _updated(findings.get(item.id, NotifiedFinding(item)), item, family)
    failing = before.failure or is_failing(workspace, receiver)
    return Notified(findings, messages.outage(workspace) if failing else None, workspace.resets)


def _updated(known: NotifiedFinding, item: Item, family: Family[Finding]) -> NotifiedFinding:
    edits = {each.id: each.diagnosis.outside_edits for each in (family.root, *family.cascade)}
    return NotifiedFinding(
        known.item if _unlinked(item) == _unlinked(known.item) else item,
        phantom=known.phantom or item.verdict is Verdict.PHANTOM,
        hazards=tuple(sorted({*known.hazards, *item.hazards})),
        outside_edits={key: count for key, count in edits.items() if count},
        pending=tuple(each for each in in_family(family) if each.verdict is Verdict.PENDING),
    )


def _unlinked(item: Item) -> Item:
    """A line's link names the planned commit, so any commit moves it. The old one stays good."""
    return replace(item, location=item.location and replace(item.location, url=None))


def _news(
    before: Notified, after: Notified, withdrawn: list[Item], current: OpenFindings, route: Route
) -> Iterator[tuple[Event, list[Item], Outage | None]]:
    successors = {finding.supersedes: finding.id for finding in current.findings}
    ended = withdrawn + [
        replace(known.item, superseded_by=successors.get(key))
        for key, known in before.findings.items()
        if key not in after.findings
    ]
    if current.workspace.retired:
        leaves_resources = current.workspace.resources and route.covers(current.workspace.labels)
        if ended or before.failure or leaves_resources:
            yield Event.RETIRED, ended, before.failure
        return
    items = defaultdict(list, {Event.RESOLVED: ended})
    for key, known in after.findings.items():
        if event := _change(before.findings.get(key), known, route):
            items[event].append(known.item)
    if before.failure and not after.failure:
        yield Event.RECOVERED, [], before.failure
    yield from ((event, items[event], None) for event in Event if items[event])
    if after.failure and not before.failure:
        yield Event.FAILING, [], after.failure


def _change(before: NotifiedFinding | None, after: NotifiedFinding, route: Route) -> Event | None:
    if before is None:
        return Event.NEW
    takes_deletes = route.takes_any_delete or Verdict.PENDING in route.verdicts
    if takes_deletes and after.item.is_delete and not before.item.is_delete:
        return Event.DELETE
    if after.phantom and not before.phantom:
        return Event.PHANTOM
    if after.hazards != before.hazards:
        return Event.HAZARD
    if Verdict.DRIFT in route.verdicts and _edited_outside(before, after):
        return Event.DRIFT
    if Verdict.PENDING in route.verdicts and _joined_by_real_change(before, after):
        return Event.PENDING
    return Event.UNSILENCED if before.silenced and not after.silenced else None


def _edited_outside(before: NotifiedFinding, after: NotifiedFinding) -> bool:
    return any(count > before.outside_edits.get(key, 0) for key, count in after.outside_edits.items())


def _joined_by_real_change(before: NotifiedFinding, after: NotifiedFinding) -> bool:
    return before.item.verdict is not Verdict.PENDING and not set(after.pending) <= set(before.pending)
