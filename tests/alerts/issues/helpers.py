from contextlib import closing, contextmanager
from dataclasses import replace

from tests.alerts.helpers import attempt, notifier
from tests.support.plans import SOURCE, change, plan_json
from tfwatch.config.home import Home
from tfwatch.plans.capture import Capture
from tfwatch.plans.reader import read_plan
from tfwatch.plans.snapshot import Snapshot
from tfwatch.storage.database import Database


def plan(recorder, workspaces, *changes, times=1, source=SOURCE, checkout=None, keys=None, root="infra/app"):
    """The workspaces share a root module, so that one change is one group in all of them."""
    snapshot = Snapshot({"main.tf": source}, {"": "."}, root=root)
    capture = Capture(read_plan(plan_json(*changes, **keys or {}), "plan"), snapshot, 1, checkout=checkout)
    for workspace in [*workspaces] * times:
        recorder._record(capture, workspace=workspace)


def settings(forge, **keys):
    return {"forges": [forge.account], "notify": [{"type": "issues", "repository": forge.url, **keys}]}


def file_on(forge, recorder, **keys):
    recorder.configure(**settings(forge, **keys))


def push(recorder, sender=None):
    """Attempt until nothing more is owed at once, and say how the last attempt ended."""
    sender = sender or notifier(recorder)
    outcomes = (attempt(sender) for _ in range(50))
    return next(outcome for outcome in outcomes if outcome != "SENT")


def states(forge):
    return [issue.is_open for issue in forge.issues]


def deletes(count):
    """Each is a group of its own."""
    return [change(f"thing.old{number}", "delete") for number in range(count)]


@contextmanager
def with_a_new_database(recorder, folder):
    home = Home(folder / "new-home")
    with closing(Database.open(None, home)) as database:
        yield replace(recorder, home=home, database=database)
