"""Drive notifications by a recorder's clock."""

from datetime import timedelta

import msgspec

from tfwatch.alerts.flushing import flush
from tfwatch.alerts.notifiers import build_notifiers
from tfwatch.alerts.sending import Deadline
from tfwatch.storage import outbox
from tfwatch.watch.requests import SilenceRequest

LIFETIME = timedelta(hours=1)


def webhook(hook, **keys):
    return {"type": "webhook", "url": hook.url, **keys}


def slack(hook, **keys):
    return {"type": "slack", "url": hook.url, **keys}


def take(recorder, receiver="webhook"):
    """Empty a receiver's outbox, and return the messages."""
    taken = []
    with recorder.database.writing() as session:
        while row := outbox.first_waiting(session, receiver):
            taken.append(msgspec.json.decode(row.message))
            outbox.remove(session, row.id)
    return taken


def gist(messages):
    return [(each["event"], *(item["address"] for item in each["findings"])) for each in messages]


def deliver(recorder, **options):
    return flush(recorder.config, recorder.database, recorder.watcher.now, **options)


def notifier(recorder):
    """A new one for the first receiver, as in another process."""
    return build_notifiers(recorder.config, recorder.database, recorder.watcher.now, LIFETIME)[0]


def attempt(notifier):
    return notifier.attempt(Deadline()).outcome.name


def silence(recorder, address, hours):
    request = SilenceRequest(resource=address, seconds=hours * 3600, reason="known", author="tests")
    recorder.service.add_silence(request)
