"""Write a small database with today's schema, and what it answers: python -m tests.storage.released.make

The files of earlier schemas stay as they are. Each is a promise to the users of that release.
"""

import json
import os
import sqlite3
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from tests.support.plans import FOLLOWER, STAMP, Recorder, change
from tfwatch.config.home import Home
from tfwatch.plans.capture import Commit
from tfwatch.storage import schema
from tfwatch.storage.database import Database
from tfwatch.watch.requests import SilenceRequest

HERE = Path(__file__).parent
KEY = "the key of the released databases"
LATER = datetime(2026, 3, 4, tzinfo=UTC)
# A phantom only by surviving an apply, so that its proof is in the stored memory and nowhere else.
SURVIVOR = change("thing.capped", "update", {"days": 30}, {"days": 90})
PLANNED = (STAMP, FOLLOWER, SURVIVOR, change("thing.old", "delete", deposed="0badc0de"))


def answers(service):
    runs = service.runs(None, 100, None).runs
    views = {
        "status": service.status(),
        "history": service.history("*", None, None),
        "silences": service.silences(None),
        **{f"explain {name}": service.explain(name, None) for name in ("stamp", "capped", "mended")},
        **{f"run {run.id}": service.run(run.id) for run in runs},
    }
    return {name: view.model_dump(mode="json") for name, view in views.items()}


def row_counts(file):
    with closing(sqlite3.connect(file)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: database.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0] for (name,) in tables}


def make(home):
    recorder = Recorder(home, Database.open(None, home))
    recorder.configure(notify=[{"type": "webhook", "url": "http://127.0.0.1/never-sent"}])
    recorder.plan(seconds=3, commit=Commit("1" * 40, "Start"))
    recorder.plan(
        *PLANNED, change('thing.mended["é"]'), times=2, seconds=40, commit=Commit("2" * 40, "Stamp")
    )
    recorder.fail(seconds=1)
    recorder.plan(STAMP, partial=True)
    recorder.plan(*PLANNED[:3], after_apply=True, applied_commit="2" * 40, serial=2)
    recorder.plan(*PLANNED, serial=2)
    recorder.fail(workspace="broken", times=2)
    recorder.service.add_silence(
        SilenceRequest(resource="stamp", seconds=10**6, reason="known", author="ops")
    )
    recorder.now = LATER

    file = HERE / f"{schema.REVISIONS[-1]}.db"
    with closing(sqlite3.connect(home.database)) as database:
        database.execute("VACUUM INTO ?", [str(file)])
    kept = {"rows": row_counts(file), "answers": answers(recorder.service)}
    file.with_suffix(".json").write_text(json.dumps(kept) + "\n")


if __name__ == "__main__":
    os.environ["TFWATCH_KEY"] = KEY
    with tempfile.TemporaryDirectory() as folder:
        make(Home(Path(folder)))
