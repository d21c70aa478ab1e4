"""Kill a daemon at seeded points, and look at what is left each time. A benchmark does it 1,000 times."""

import itertools
import json
import multiprocessing
import os
import random
import re
import shutil
import signal
import socket
import sqlite3
import threading
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Engine, event

from tests.support.plans import change, plan_json
from tests.support.receivers import receiver
from tests.support.stacks import write
from tests.support.stand_in import stand_in_engine
from tests.support.tools import eventually
from tfwatch.config.home import Home
from tfwatch.config.loader import load_config
from tfwatch.daemon import delivery
from tfwatch.daemon.serve import serve_until_signalled
from tfwatch.watch.watcher import Watcher

WORKSPACES = ("a", "b")
SOURCE = 'resource "thing" "stamp" {\n  count = 9999\n  size = timestamp()\n}\n'
# A fork of a process that has imported everything starts in a fraction of the time.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload([__name__, "tests.faults.warm"])

WRITE = re.compile(r"(?:INSERT INTO|UPDATE|DELETE FROM) (\w+)")
IN_A_WRITE, IN_A_COMMIT, BY_THE_CLOCK = "in a write to", "as a write commits", "by the clock"
UNDELIVERED, UNANSWERED = "before a receiver accepts a message", "after it accepts, before it answers"
IN_A_MIGRATION = f"{IN_A_WRITE} alembic_version"
WRITES = {"run": 2, "finding": 4, "span": 2, "workspace": 4, "announced": 2, "outbox": 4, "receiver": 4}
# Where a kill may land, and how many such moments every life is sure to have.
MOMENTS = {f"{IN_A_WRITE} {table}": count for table, count in WRITES.items()}
MOMENTS |= {IN_A_COMMIT: 12, UNDELIVERED: 2, UNANSWERED: 2, BY_THE_CLOCK: 1}

TORN = {
    "workspaces that miscount their runs": """
        SELECT name FROM workspace
        WHERE last_seq != (SELECT count(*) FROM run WHERE workspace_id = workspace.id)""",
    "workspaces whose open findings are not their last run's changes": """
        SELECT name FROM workspace JOIN run ON workspace_id = workspace.id AND seq = last_seq
        WHERE (SELECT sum(value) FROM json_each(counts)) IS NOT (
          SELECT count(*) FROM finding WHERE workspace_id = workspace.id AND resolved_at IS NULL
        )""",
    "findings without their one span": """
        SELECT address FROM finding WHERE (SELECT count(*) FROM span WHERE finding_id = finding.id) != 1""",
    "findings whose streak is not the runs of their span": """
        SELECT address FROM finding JOIN span ON finding_id = finding.id
        WHERE (last_seq IS NULL) != (resolved_at IS NULL) OR diagnosis ->> 'streak' != (
          SELECT count(*) FROM run
          WHERE workspace_id = span.workspace_id AND seq BETWEEN span.first_seq AND coalesce(last_seq, 1e9)
        )""",
}
# The news that the history calls for, worked out without the outbox.
OWED = """
SELECT 'new', id, address FROM finding
UNION ALL SELECT 'resolved', id, address FROM finding WHERE resolved_at IS NOT NULL
"""


class Point(NamedTuple):
    kind: str
    number: int  # Of such moments, counting from 1.
    delay: float  # A share of the longest.


class Outcome(NamedTuple):
    landed: Counter  # Kills, by where.
    runs: int
    messages: int
    repeats: int
    torn: list
    lost: set
    unfounded: set  # News of what the history does not hold.


def kill_repeatedly(cli, kills, seed=2026):
    """Each life of the daemon comes an hour after the last, and finds one change gone and one new."""
    landed, torn = Counter(), []
    with receiver() as hook:
        cli.configure(
            defaults={"schedule": "1s", "replan": False, "engine": stand_in_engine(cli.folder / "engine")},
            workspaces=[{"name": name, "path": name} for name in WORKSPACES],
            notify=[{"type": "webhook", "url": hook.url}],
        )
        for life, point in enumerate(itertools.islice(points(seed), kills)):
            write_plans(cli.folder, life)
            landed[live_and_die(cli.folder, hook, point, timedelta(hours=kills - life))] += 1
            torn += [f"after kill {life}: {problem}" for problem in problems(cli.folder)]

        hook.status = 200
        with cli.start("serve") as daemon:
            eventually(lambda: {run["workspace"] for run in daemon.events("run finished")} == set(WORKSPACES))
            eventually(lambda: not rows(cli.home, "SELECT id FROM outbox"), timeout=600)
    owed = set(rows(cli.home, OWED))
    told = {(each["event"], f["id"], f["address"]) for each in hook.messages for f in each["findings"]}
    told = {news for news in told if news[0] in ("new", "resolved")}
    distinct = len({message["id"] for message in hook.messages})
    runs = len(rows(cli.home, "SELECT id FROM run"))
    torn += problems(cli.folder)
    return Outcome(landed, runs, distinct, len(hook.messages) - distinct, torn, owed - told, told - owed)


def points(seed):
    dice = random.Random(seed)
    yield Point(IN_A_MIGRATION, 1, 0)
    while True:
        for kind in dice.sample(list(MOMENTS), len(MOMENTS)):
            yield Point(kind, dice.randint(1, MOMENTS[kind]), dice.random())


def write_plans(folder, life):
    """Proven phantoms, since those are announced by the run that first sees them."""
    instances = (change(f"thing.stamp[{n}]", unknown=["size"], index=n) for n in (0, life + 1, life + 2))
    plan = plan_json(*instances).decode()
    for name in WORKSPACES:
        write(folder / name, {"main.tf": SOURCE, "plan.json": plan})


def live_and_die(folder, hook, point, behind):
    """Returns where the kill landed."""
    note = folder / "last-words"
    note.unlink(missing_ok=True)
    daemon = FORKS.Process(target=serve, args=(folder, dict(os.environ), point, behind, note))
    requests = itertools.count(1)

    def answer(body):
        if not is_json(body):  # Its sender died half way.
            return 503
        if point.kind not in (UNDELIVERED, UNANSWERED) or next(requests) != point.number:
            return 200
        die(daemon.pid, note, point.kind)
        return 200 if point.kind == UNANSWERED else 503

    daemon.start()
    hook.status = answer
    daemon.join()
    assert daemon.exitcode == -signal.SIGKILL
    return note.read_text()


def is_json(body):
    with suppress(ValueError):
        return bool(json.loads(body))
    return False


def die(pid, note, where):
    note.write_text(where)
    os.kill(pid, signal.SIGKILL)


def serve(folder, environ, point, behind, note):
    """In the fork. Its clock is `behind`, so that the last life is in the present."""
    os.environ.update(environ)
    os.dup2(os.open(folder / "killed.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
    delivery.TICK_SECONDS = 0.02
    arm(point, lambda where: die(os.getpid(), note, where))
    watcher = Watcher.open(load_config(folder / "tfwatch.yaml"), Home(folder / "home"))
    watcher = replace(watcher, now=lambda: datetime.now(UTC) - behind)
    serve_until_signalled(watcher, socket.create_server(("127.0.0.1", 0)))


def arm(point, kill):
    moments = itertools.count(1)

    def after(seconds, where):
        threading.Timer(seconds, kill, [where]).start()

    @event.listens_for(Engine, "after_cursor_execute")
    def executed(_connection, _cursor, statement, *_):
        written = WRITE.match(statement)
        if written and point.kind == f"{IN_A_WRITE} {written[1]}" and next(moments) == point.number:
            kill(point.kind)

    @event.listens_for(Engine, "commit")
    def committing(connection):
        writes = connection.get_execution_options().get("writes")
        if writes and point.kind == IN_A_COMMIT and next(moments) == point.number:
            after(point.delay * 0.002, IN_A_COMMIT)

    # The clock also ends a life that hangs.
    after(point.delay * 0.6 if point.kind == BY_THE_CLOCK else 60, BY_THE_CLOCK)


def rows(home, query):
    with closing(sqlite3.connect(home / "tfwatch.db", timeout=60)) as database:
        return database.execute(query).fetchall()


def problems(folder):
    """Found in a copy, so that it is the next daemon that has to recover the write-ahead log."""
    copy = folder / "copy"
    shutil.rmtree(copy, ignore_errors=True)
    copy.mkdir()
    for file in folder.glob("home/tfwatch.db*"):
        shutil.copy(file, copy)
    checks = {"damage": "SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'"}
    if rows(copy, "SELECT 1 FROM sqlite_master WHERE name = 'workspace'"):
        checks |= {"broken links": "PRAGMA foreign_key_check", **TORN}
    return [f"{what}: {found}" for what, query in checks.items() if (found := rows(copy, query))]
