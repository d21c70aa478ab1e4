"""The two kinds of receiver: those that get news, and those that hold the current state."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from tfwatch.alerts.messages import Event, Message
from tfwatch.alerts.sending import Deadline
from tfwatch.config.settings import Settings
from tfwatch.findings.current import OpenFindings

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


class StateReceiver(ABC):
    """Is kept in step with the open findings. A state is a JSON array, which is stored between pushes."""

    @abstractmethod
    def state(self, workspaces: Sequence[OpenFindings], held: str, settings: Settings, now: datetime) -> str:
        """What to push: all that is open, and the end of whatever else it may still hold."""

    @abstractmethod
    def push(self, state: str, now: datetime, lifetime: timedelta, deadline: Deadline) -> str:
        """Returns what it holds afterwards."""

    @abstractmethod
    def send_test(self, now: datetime, deadline: Deadline) -> None: ...

    @abstractmethod
    def send_not_recording(self, now: datetime, deadline: Deadline, *, ended: bool) -> None:
        """It is no part of the stored state, and soon runs out unless it is sent again."""
