"""Alertmanager, which takes the alerts that are firing rather than news of what has changed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from pydantic import SecretStr

from tfwatch.alerts import messages, wording
from tfwatch.alerts.receivers.kinds import SCAN_LIFETIME, Pushed, StateReceiver, decoded
from tfwatch.alerts.routing import is_failing, routed
from tfwatch.alerts.sending import Deadline, UndeliveredError, post
from tfwatch.config.alerting import Alertmanager
from tfwatch.config.settings import Settings
from tfwatch.diagnosis.model import Verdict
from tfwatch.findings.current import OpenFindings

PATH = "/api/v2/alerts"
MAX_IN_A_REQUEST = 500
SHORT_LIFETIME = timedelta(minutes=5)


class Alert(Struct, frozen=True, omit_defaults=True):
    """The labels are its identity, so whatever can change within a finding is an annotation."""

    labels: dict[str, str]
    annotations: dict[str, str]
    since: datetime
    url: str | None = None
    finding: int | None = None
    ended: datetime | None = None
    resets: int = 0  # Its workspace's count at the time.
    first_group: str | None = None  # None if it has no label `group`, or has its workspace's own.

    @property
    def identity(self) -> frozenset[tuple[str, str]]:
        return frozenset(self.labels.items())

    @property
    def subject(self) -> frozenset[tuple[str, str]]:
        """Its identity, less the label that tfwatch gave it for its group."""
        return self.identity - {("group", self.first_group)}

    def continuing(self, last: "Alert | None") -> "Alert":
        """It keeps the group that it first fired with, or it would resolve and fire again."""
        first_group = last.first_group if last else self.annotations.get("group")
        if not first_group or "group" in self.labels or self.finding is None:
            return self
        return replace(self, labels=self.labels | {"group": first_group}, first_group=first_group)

    @property
    def unlinked(self) -> "Alert":
        """Less the link that every commit moves."""
        return replace(self, annotations=self.annotations | {"line_url": ""})


@dataclass(frozen=True)
class Peers(StateReceiver):
    receiver: Alertmanager

    def state(self, workspaces: Sequence[OpenFindings], held: str, settings: Settings, now: datetime) -> str:
        pushed = decoded(held, list[Alert]) or []
        firing = {alert.finding: alert for alert in pushed if alert.finding and not alert.ended}
        by_subject = {alert.subject: alert for alert in firing.values()}
        wanted: dict[frozenset[tuple[str, str]], Alert] = {}
        for current in workspaces:
            for found in _firing(self.receiver, current, _kept(current, firing), settings, now):
                last = by_subject.get(found.subject)
                alert = found.continuing(last)
                wanted.setdefault(found.subject, last if last and last.unlinked == alert.unlinked else alert)
        alerts = {alert.identity: alert for alert in wanted.values()}
        for alert in pushed:
            if (ended := alert.ended or now) > now - SCAN_LIFETIME:
                alerts.setdefault(alert.identity, replace(alert, ended=ended))
        return msgspec.json.encode(list(alerts.values())).decode()

    def push(self, state: str, now: datetime, lifetime: timedelta, deadline: Deadline) -> Pushed:
        alerts = msgspec.json.decode(state, type=list[Alert])
        try:
            self._post([_posted(alert, now, lifetime) for alert in alerts], deadline)
        except UndeliveredError as error:
            return Pushed(state, error=error)
        return Pushed(msgspec.json.encode([alert for alert in alerts if not alert.ended]).decode())

    def send_test(self, now: datetime, deadline: Deadline) -> None:
        summary = wording.TITLES[messages.Event.TEST]
        alert = Alert({"alertname": "TfwatchTest", "severity": "info"}, {"summary": summary}, now)
        self._post([_posted(alert, now, SHORT_LIFETIME)], deadline)

    def send_not_recording(self, now: datetime, deadline: Deadline, *, ended: bool) -> None:
        labels = {"alertname": "TfwatchNotRecording", "severity": "warning"}
        annotations = {"summary": wording.TITLES[messages.Event.NOT_RECORDING], "command": "tfwatch doctor"}
        alert = Alert(labels, annotations, now, ended=now if ended else None)
        self._post([_posted(alert, now, SHORT_LIFETIME)], deadline)

    def _post(self, alerts: Sequence[dict[str, object]], deadline: Deadline) -> None:
        """To every peer, because peers do not share alerts."""
        starts = range(0, len(alerts), MAX_IN_A_REQUEST)
        bodies = [msgspec.json.encode(alerts[start : start + MAX_IN_A_REQUEST]) for start in starts]
        bases = (url.get_secret_value().rstrip("/").removesuffix(PATH) for url in self.receiver.urls)
        post([SecretStr(base + PATH) for base in bases], bodies, deadline)


def _kept(current: OpenFindings, firing: Mapping[int, Alert]) -> set[int]:
    """An alert goes on through a changed verdict and through a successor, but not a phantom's reset."""
    kept = set()
    for finding in current.findings:
        if alert := firing.get(finding.id) or firing.get(finding.supersedes or 0):
            was_phantom = alert.annotations.get("verdict") == Verdict.PHANTOM
            if not was_phantom or alert.resets == current.workspace.resets:
                kept.add(finding.id)
    return kept


def _firing(
    receiver: Alertmanager, current: OpenFindings, notified: set[int], settings: Settings, now: datetime
) -> Iterator[Alert]:
    workspace, style = current.workspace, wording.Style()
    # Alertmanager drops a label that is empty, so it is no part of the identity.
    own = {name: value for name, value in workspace.labels.items() if value}
    labels = {"severity": "warning", **own, "workspace": workspace.name}
    found = routed(current, receiver, settings.recurrence, notified, now)
    # A deposed object shares its address, and so its alert, with the live one.
    for family in sorted(found, key=lambda family: family.root.deposed is not None):
        item = messages.item(family, workspace.name, settings.external_url)
        annotations = {
            "summary": f"{wording.headline(item, style)} in {workspace.name}",
            "description": wording.description(item, style),
            "command": item.command,
            "group": item.group,
            "action": item.action,
            "verdict": item.verdict,
            "cause": item.cause,
            "hazards": ", ".join(item.hazards),
            "drifted": "true" if item.drifted else None,
            "commit": item.commit.id if item.commit else None,
            "commit_url": item.commit_url,
            "line_url": item.line_url,
        }
        yield Alert(
            labels | {"alertname": "TfwatchFinding", "address": item.address},
            {name: text for name, text in annotations.items() if text},
            item.first_seen,
            item.url,
            item.id,
            resets=workspace.resets,
        )
    if is_failing(workspace, receiver) and (outage := messages.outage(workspace)):
        yield Alert(
            labels | {"alertname": "TfwatchPlanFailing"},
            {
                "summary": f"Plans of {workspace.name} are failing, so its findings are out of date.",
                "description": f"{outage.error.rstrip('.')}. {outage.advice}",
                "command": outage.command,
                "group": outage.group or "",
            },
            outage.since,
            messages.workspace_link(workspace.name, settings.external_url),
        )


def _posted(alert: Alert, now: datetime, lifetime: timedelta) -> dict[str, object]:
    return {
        "labels": alert.labels,
        "annotations": alert.annotations,
        "startsAt": min(alert.since, alert.ended or now),  # A run may be dated in the future.
        "endsAt": alert.ended or now + lifetime,
    } | ({"generatorURL": alert.url} if alert.url else {})
