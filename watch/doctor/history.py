"""Whether the database opens, has its key, and has its messages delivered."""

from collections.abc import Iterator
from datetime import timedelta

from tfwatch.config.alerting import separately
from tfwatch.config.durations import brief
from tfwatch.config.errors import UserError
from tfwatch.storage import facts, outbox
from tfwatch.watch.doctor.checks import Check, fault, ok
from tfwatch.watch.doctor.services import MEND_RECEIVER
from tfwatch.watch.phrases import count
from tfwatch.watch.watcher import Watcher

LONG_WAIT = timedelta(minutes=5)


def check_history(watcher: Watcher, resend: bool) -> Iterator[Check]:
    with watcher.database.writing() as session:
        known_key = facts.key_id(session)
        resent = outbox.put_back(session) if resend else 0
    yield ok("database", str(watcher.database))
    yield _key(watcher, known_key)
    if resend:
        yield ok("outbox", f"{count(resent, 'refused message')} queued again")
    yield from _outbox(watcher)


def _key(watcher: Watcher, known: str | None) -> Check:
    try:
        key_id = watcher.fingerprinter.key_id
    except (UserError, OSError) as error:
        return fault("key", str(error), "Set TFWATCH_KEY or TFWATCH_KEY_FILE, or mend the key in the home.")
    if known in (None, key_id):
        return ok("key", "it is the one that the database knows" if known else "no run has used it yet")
    remedy = "Restore the old key. With this one, values from earlier runs cannot be compared."
    return fault(
        "key", "it is not the one that the database knows", remedy, mild=not watcher.settings.workers
    )


def _outbox(watcher: Watcher) -> Iterator[Check]:
    configured = {receiver.name for receiver in separately(*watcher.settings.notify)}
    with watcher.database.reading() as session:
        waiting, refused = outbox.piles(session), outbox.piles(session, set_aside=True)
        rows = outbox.receivers(session)
    for name, pile in waiting.items():
        age, error = watcher.now() - pile.oldest, name in rows and rows[name].error
        detail = f"{name}: {count(pile.messages, 'message')} waiting, the oldest for {brief(age)}"
        if name not in configured:
            remedy = "Give a receiver that `name` to send them, or a daemon drops them after a week."
            yield fault("outbox", f"{detail}; it is not in the config", remedy, mild=True)
        elif error:
            yield fault("outbox", f"{detail}; {error}", MEND_RECEIVER)
        elif age > LONG_WAIT:
            yield fault("outbox", detail, "Nothing is delivering. Start `tfwatch serve`, or run a scan.")
        else:
            yield ok("outbox", detail)
    for name, row in rows.items():
        if name in configured and row.error and row.pushed not in (None, "[]"):
            yield fault("outbox", f"{name}: the latest push failed; {row.error}", MEND_RECEIVER)
    for name, pile in refused.items():
        detail = f"{name}: {count(pile.messages, 'message')} refused, and set aside"
        yield fault("outbox", detail, "Mend the receiver, then run `tfwatch doctor --resend`.", mild=True)
