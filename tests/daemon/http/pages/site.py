"""The real daemon in this process, and a history with something of everything in it."""

import socket
import threading
from contextlib import contextmanager

from tests.support.plans import FOLLOWER, STAMP, change
from tfwatch.daemon.serve import running
from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.plans.capture import Commit
from tfwatch.storage import workspaces
from tfwatch.watch.requests import SilenceRequest

MARKUP = "<script>alert(1)</script><img src=x>{{7*7}}&amp;'$(id)"
LONG = "w" * 150
ODD_NAME = f"a b/?#%2F{MARKUP}{LONG[:100]}"
ODD_ADDRESS = f'thing.odd["{MARKUP}{LONG}"]'
REAL, SETTLED = change("thing.real"), change("thing.settled", "update")


@contextmanager
def served(recorder):
    stop = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener, running(recorder.watcher, listener, stop):
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def label(recorder, workspace, **labels):
    with recorder.database.writing() as session:
        workspaces.named(session, workspace).labels = labels


def silence(recorder, address, workspace="prod", hours=1000, reason=""):
    request = SilenceRequest(
        resource=address, workspace=workspace, seconds=hours * 3600, reason=reason, author="ops"
    )
    return recorder.service.add_silence(request).silences[0]


def record_estate(recorder):
    """In prod, finding 1 is resolved, 2 is a phantom, 3 its cascade and 4 a real change."""
    recorder.plan(SETTLED)
    recorder.plan(STAMP, times=1, commit=Commit("9c1e7aa1", "Stamp builds"))
    recorder.plan(STAMP, FOLLOWER, times=2)
    recorder.plan(STAMP, FOLLOWER, serial=2, after_apply=True)
    recorder.fail(times=2)
    recorder.plan(STAMP, FOLLOWER, REAL, serial=2)
    recorder.plan(REAL, serial=2, partial=True)
    recorder.plan(STAMP, FOLLOWER, REAL, serial=2)
    label(recorder, "prod", team="platform")

    recorder.plan(change(ODD_ADDRESS), workspace=ODD_NAME, commit=Commit("b81d0e3f", MARKUP + LONG))
    silence(recorder, ODD_ADDRESS, ODD_NAME, reason=MARKUP + LONG)
    recorder.fail(Failure(FailureKind.SYNTAX, MARKUP + LONG, "Run `terraform validate`."), workspace=ODD_NAME)
    label(recorder, ODD_NAME, team=MARKUP + LONG)

    for name in ("net/eu", ".", "../up"):
        recorder.plan(workspace=name)
