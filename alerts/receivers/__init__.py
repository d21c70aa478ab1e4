"""A module for each type of receiver. Each sends once, and raises `UndeliveredError` if that failed."""

from functools import partial

from tfwatch.alerts.receivers import alertmanager, apprise, slack, webhook
from tfwatch.alerts.receivers.kinds import NewsReceiver, StateReceiver
from tfwatch.config.alerting import Alertmanager, Apprise, Receiver, Slack, Webhook


def build(receiver: Receiver) -> NewsReceiver | StateReceiver:
    match receiver:
        case Alertmanager():
            return alertmanager.Peers(receiver)
        case Slack():
            return NewsReceiver(partial(slack.send, receiver))
        case Webhook():
            return NewsReceiver(partial(webhook.send, receiver))
        case Apprise():
            return NewsReceiver(partial(apprise.send, receiver))
