"""Tell the receivers that nothing can be recorded. The outbox cannot be written, so this goes round it."""

from datetime import timedelta

import structlog

from tfwatch.alerts import receivers
from tfwatch.alerts.messages import Event, Message
from tfwatch.alerts.notifiers import reachable
from tfwatch.alerts.receivers.kinds import StateReceiver
from tfwatch.alerts.sending import Deadline, UndeliveredError
from tfwatch.config.alerting import Receiver
from tfwatch.daemon.live import Live

# It takes two checks in a row, so that a restart of the database wakes nobody.
CHECK_EVERY = timedelta(minutes=1)

log = structlog.get_logger()


class Alarm:
    def __init__(self, live: Live) -> None:
        self._live = live
        self._was_down = False
        self._told: set[str] = set()

    def check(self) -> None:
        is_down = not self._live.recording.is_up
        has_lasted, self._was_down = is_down and self._was_down, is_down
        for entry in reachable(self._live.watcher.config):
            try:
                if has_lasted and entry.failures:
                    self._raise(entry)
                elif not is_down and entry.name in self._told:
                    self._send(entry, Event.RECORDING)
                    self._told.remove(entry.name)
            except UndeliveredError as error:
                log.warning("notification failed; it will be retried", receiver=entry.name, error=str(error))

    def _raise(self, entry: Receiver) -> None:
        """An alert runs out unless it is repeated. A message is sent once."""
        if entry.holds_state or entry.name not in self._told:
            self._send(entry, Event.NOT_RECORDING)
            self._told.add(entry.name)

    def _send(self, entry: Receiver, event: Event) -> None:
        watcher = self._live.watcher
        receiver, now = receivers.build(entry, watcher.settings.forges), watcher.now()
        deadline = Deadline(stop=self._live.stop)
        if isinstance(receiver, StateReceiver):
            receiver.send_not_recording(now, deadline, ended=event is Event.RECORDING)
        else:
            receiver.send(Message(event=event, at=now.replace(microsecond=0)), deadline)
