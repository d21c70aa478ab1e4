"""What opened, what closed and what still waits."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from tfwatch.config.errors import UserError
from tfwatch.findings.report.read import read_report
from tfwatch.storage import workspaces
from tfwatch.watch.queries.status import with_labels
from tfwatch.watch.views import Reported
from tfwatch.watch.watcher import Watcher

DEFAULT_PERIOD = timedelta(days=7)


def report(watcher: Watcher, since: datetime | None, labels: Mapping[str, str]) -> Reported:
    now = watcher.now()
    if since and since >= now:
        raise UserError(f"A report cannot begin in the future. It is now {now:%Y-%m-%d %H:%M} UTC.")
    match: dict[str, tuple[str, ...]] = {label: (value,) for label, value in labels.items()}
    with watcher.database.reading() as session:
        found = read_report(session, since or now - DEFAULT_PERIOD, now, match, watcher.settings.ignore)
        if not found.totals.workspaces:
            with_labels(list(workspaces.every(session)), labels)  # It refuses a misspelt label.
    return Reported(report=found)
