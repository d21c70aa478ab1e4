"""A module for each type of receiver. Each sends once, and raises `UndeliveredError` if that failed."""

from datetime import datetime

from tfwatch.alerts.messages import Event, Message
from tfwatch.alerts.receivers import alertmanager, apprise, slack, webhook
from tfwatch.alerts.sending import Deadline
from tfwatch.config.alerting import Alertmanager, Apprise, Receiver, Slack, Webhook


def send(receiver: Slack | Webhook | Apprise, message: Message, deadline: Deadline) -> None:
    match receiver:
        case Slack():
            slack.send(receiver, message, deadline)
        case Webhook():
            webhook.send(receiver, message, deadline)
        case Apprise():
            apprise.send(receiver, message, deadline)


def send_test(receiver: Receiver, now: datetime) -> None:
    if isinstance(receiver, Alertmanager):
        alertmanager.push_test(receiver, now, Deadline())
    else:
        send(receiver, Message(event=Event.TEST, at=now.replace(microsecond=0)), Deadline())
