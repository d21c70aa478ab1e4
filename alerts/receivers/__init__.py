"""A module for each type of receiver. Each sends once, and raises `UndeliveredError` if that failed."""

from collections.abc import Sequence
from functools import partial

from tfwatch.alerts.receivers import alertmanager, apprise, slack, webhook
from tfwatch.alerts.receivers.issues.receiver import IssueTracker
from tfwatch.alerts.receivers.kinds import NewsReceiver, StateReceiver
from tfwatch.config.alerting import Alertmanager, Apprise, Issues, Receiver, Slack, Webhook
from tfwatch.config.forges import ForgeAccount, account_for


def build(receiver: Receiver, forges: Sequence[ForgeAccount]) -> NewsReceiver | StateReceiver:
    match receiver:
        case Alertmanager():
            return alertmanager.Peers(receiver)
        case Issues():
            return IssueTracker(receiver, account_for(receiver.repository, forges))
        case Slack():
            return NewsReceiver(partial(slack.send, receiver))
        case Webhook():
            return NewsReceiver(partial(webhook.send, receiver))
        case Apprise():
            return NewsReceiver(partial(apprise.send, receiver))
