"""The two kinds of receiver: those that get news, and those that hold the current state."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple, TypeVar

import msgspec

from tfwatch.alerts.messages import Event, Message
from tfwatch.alerts.sending import Deadline, UndeliveredError
from tfwatch.config.settings import Settings
from tfwatch.findings.current import OpenFindings

T = TypeVar("T")

NOTHING = "[]"
# How long a pushed state holds. What has ended is pushed too, so these matter only if tfwatch falls silent.
DAEMON_LIFETIME = timedelta(hours=1)
SCAN_LIFETIME = timedelta(days=8)  # Outlasts a weekly cron job.


@dataclass(frozen=True)
class NewsReceiver:
    """Gets each message of its outbox, in order."""

    send: Callable[[Message, Deadline], None]

    def send_test(self, now: datetime, deadline: Deadline) -> None:
        self.send(Message(event=Event.TEST, at=now.replace(microsecond=0)), deadline)


class Pushed(NamedTuple):
    held: str  # What the receiver holds now, even if the push stopped half way.
    more: bool = False  # Push again at once.
    pause: float = 0  # Push again after this many seconds, to keep within a rate limit.
    error: UndeliveredError | None = None


class StateReceiver(ABC):
    """Is kept in step with the open findings. A state is JSON, which is stored between pushes."""

    @abstractmethod
    def state(self, workspaces: Sequence[OpenFindings], held: str, settings: Settings, now: datetime) -> str:
        """What to push: all that is open, and the end of whatever else it may still hold."""

    @abstractmethod
    def push(self, state: str, now: datetime, lifetime: timedelta, deadline: Deadline) -> Pushed: ...

    @abstractmethod
    def send_test(self, now: datetime, deadline: Deadline) -> None: ...

    @abstractmethod
    def send_not_recording(self, now: datetime, deadline: Deadline, *, ended: bool) -> None:
        """It is no part of the stored state, and soon runs out unless it is sent again."""


def decoded(held: str, shape: type[T]) -> T | None:
    """None if it was stored by a receiver of another type that had the same name."""
    try:
        return msgspec.json.decode(held, type=shape)
    except msgspec.ValidationError:
        return None
