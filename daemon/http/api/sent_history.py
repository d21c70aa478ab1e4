"""Git history for an upload. Only the sender has the repository, so the daemon asks and the sender reads."""

from collections import defaultdict
from datetime import UTC, datetime

from msgspec import structs

from tfwatch.diagnosis.evidence import Histories, HistoryReader, WantedHistory
from tfwatch.diagnosis.model import Key
from tfwatch.engine.git.command import MAX_SUBJECT_LENGTH
from tfwatch.plans.history import Edit, ValueHistory
from tfwatch.plans.links import Checkout
from tfwatch.plans.values import ValuePath
from tfwatch.watch.remote.wire import HistoryWantedError, Preface
from tfwatch.watch.requests import COMMIT

# A day's margin, so that it can be shown in any time zone.
EARLIEST, LATEST = datetime(1, 1, 3, tzinfo=UTC), datetime(9999, 12, 29, tzinfo=UTC)


def history_reader(preface: Preface, checkout: Checkout | None) -> HistoryReader | None:
    if preface.history is None:
        return _ask_the_sender if preface.reads_history else None
    sent: dict[Key, dict[ValuePath, ValueHistory]] = defaultdict(dict)
    for value in preface.history:
        sent[Key(value.address)][value.path] = _vetted(value.history, checkout)

    def read(wanted: WantedHistory) -> Histories | None:
        """Another run may have come since the sender was asked, and changed the questions."""
        is_answered = all(path in sent.get(key, ()) for key, paths in wanted.items() for path in paths)
        return sent if is_answered else None

    return read


def _ask_the_sender(wanted: WantedHistory) -> Histories:
    raise HistoryWantedError(wanted)


def _vetted(history: ValueHistory, checkout: Checkout | None) -> ValueHistory:
    """It will be stored and shown. What git could not have said counts as no history, and loses no plan."""
    edits = (edit for edit in (history.edit, history.later_own_edit) if edit)
    if not (all(map(_is_sound, edits)) and _is_a_line(history.provider_then or "")):
        return ValueHistory()
    return structs.replace(
        history,
        edit=_linked(history.edit, checkout),
        later_own_edit=_linked(history.later_own_edit, checkout),
        later_other_edits=max(0, min(history.later_other_edits, 2)),
    )


def _is_sound(edit: Edit) -> bool:
    is_dated = edit.at.tzinfo is not None and EARLIEST <= edit.at <= LATEST
    return (
        is_dated and bool(COMMIT.fullmatch(edit.id)) and _is_a_line(edit.subject) and _is_a_line(edit.author)
    )


def _is_a_line(text: str) -> bool:
    return len(text) <= MAX_SUBJECT_LENGTH and text.isprintable()


def _linked(edit: Edit | None, checkout: Checkout | None) -> Edit | None:
    """People follow the link, so it is made here."""
    return edit and structs.replace(edit, url=checkout.commit_url(edit.id) if checkout else None)
