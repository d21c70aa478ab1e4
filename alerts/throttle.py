"""When people may next be told about a topic: a group, or all the groups of one kind."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple, Self

import msgspec
from msgspec import Struct

from tfwatch.alerts.messages import ENDINGS, Event, Message

# A message with this many events of one topic shows a flood. More of the same then waits several intervals.
FLOOD_EVENTS = 10
FLOOD_INTERVALS = 4
# Of one kind, this many groups go at once. An error that names a resource is a new group every time.
MAX_GROUPS_AT_ONCE = 2


class TopicPair(NamedTuple):
    """The two topics of a finding or a failure."""

    group: str
    kind: str
    is_delete: bool = False


class Topic(Struct, omit_defaults=True):
    quiet_until: datetime
    groups: set[str] = set()  # Of a kind, the first that were sent.


class Recent(Struct, omit_defaults=True):
    """Stored for each receiver, so that replicas and commands share it and a restart keeps it."""

    topics: dict[str, Topic] = {}
    summarised_at: datetime | None = None
    scanning: dict[str, datetime] = {}  # Since when a scan has been waiting for each workspace.


@dataclass
class Throttle:
    recent: Recent
    interval: timedelta
    now: datetime

    @classmethod
    def load(cls, stored: str | None, interval: timedelta, now: datetime) -> Self:
        """Less what has run out, or dates from before the clock was set back."""
        recent = msgspec.json.decode(stored or "{}", type=Recent)
        latest = now + FLOOD_INTERVALS * interval
        topics = {name: topic for name, topic in recent.topics.items() if now < topic.quiet_until <= latest}
        scanning = {name: since for name, since in recent.scanning.items() if abs(now - since) < interval}
        summarised_at = recent.summarised_at and min(recent.summarised_at, now)
        return cls(Recent(topics, summarised_at, scanning), interval, now)

    def dump(self) -> str:
        return msgspec.json.encode(self.recent).decode()

    @property
    def scanning(self) -> dict[str, datetime]:
        return self.recent.scanning

    def lets_through(self, message: Message) -> bool:
        is_scanned = message.workspace in self.scanning
        pairs = (each for each in _pairs(message) if each.is_delete or not is_scanned)
        return any(not self._in_the_way(pair) for pair in pairs)

    def hold(self, message: Message) -> datetime:
        """When a message that it does not let through falls due."""
        if since := self.scanning.get(message.workspace or ""):
            return since + self.interval
        topics = [topic for pair in _pairs(message) for topic in self._in_the_way(pair)]
        due = min(topic.quiet_until for topic in topics)
        if self.recent.summarised_at and not message.deletes:
            due = max(due, self.recent.summarised_at + self.interval)
        for topic in topics:
            topic.quiet_until = max(topic.quiet_until, due)
        return due

    def note_sent(self, messages: Sequence[Message], *, is_summary: bool) -> None:
        if is_summary:
            self.recent.summarised_at = self.now
        pairs = [pair for message in messages for pair in set(_pairs(message))]
        events = Counter(name for pair in pairs for name in {pair.group, pair.kind})
        for pair in pairs:
            for name in (pair.group, pair.kind):
                is_flood = events[name] >= FLOOD_EVENTS and not pair.is_delete
                until = self.now + self.interval * (FLOOD_INTERVALS if is_flood else 1)
                topic = self.recent.topics.setdefault(name, Topic(until))
                topic.quiet_until = max(topic.quiet_until, until)
            groups = self.recent.topics[pair.kind].groups
            if pair.group != pair.kind and len(groups) < MAX_GROUPS_AT_ONCE:
                groups.add(pair.group)

    def _in_the_way(self, pair: TopicPair) -> list[Topic]:
        group, kind = self.recent.topics.get(pair.group), self.recent.topics.get(pair.kind)
        is_kind_full = kind and len(kind.groups) >= MAX_GROUPS_AT_ONCE
        return [topic for topic in (group, kind if is_kind_full else None) if topic]


def _pairs(message: Message) -> Iterator[TopicPair]:
    event, failure = message.event, message.failure
    if failure and event in (Event.FAILING, Event.RECOVERED):
        # A recovery waits on the failures of its kind, so a workspace that flaps is not news each time.
        kind = f"failure {failure.kind}"
        yield TopicPair(f"{kind} {failure.group}" if event is Event.FAILING else kind, kind)
    elif event is Event.RETIRED or not message.findings:
        yield TopicPair(event, event)
    else:
        for item in message.findings:
            if item.is_delete and event not in ENDINGS:
                delete = f"delete {item.group} {item.address}"  # A follower has its root's group.
                yield TopicPair(delete, delete, is_delete=True)
            else:
                yield TopicPair(f"{event} {item.group or item.id}", f"{event} {item.likeness}")
