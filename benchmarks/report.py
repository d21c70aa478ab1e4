"""`report` on 10,000 workspaces with a million runs, four hours apart, on both databases.

Each has three open findings. One run in 50 failed, and one in 20 had a change that is since resolved.
"""

from contextlib import closing
from datetime import UTC, datetime, timedelta

from sqlalchemy import insert, select

from benchmarks.measure import bar, interleaved
from tests.support.cli import TFWATCH
from tests.support.plans import FOLLOWER, STAMP, Recorder, change
from tests.support.postgres import postgres
from tfwatch.config.home import Home
from tfwatch.storage.database import Database
from tfwatch.storage.tables import FindingRow, RunRow, WorkspaceRow

RUNS_EACH, APART = 100, timedelta(hours=4)


def run(cli, size=10_000):
    with postgres() as server:
        for name, url in (("SQLite", None), ("PostgreSQL", server.new_database())):
            with closing(Database.open(url, Home(cli.home))) as database:
                fill(Recorder(Home(cli.home), database), size)
            cli.configure(database=url)
            totals = cli.json("report")["report"]["totals"]
            assert (totals["findings"]["open"]["now"], totals["failing"]["before"]) == (2 * size, size // 50)
            print(f" {name}, {size * RUNS_EACH:,} runs")
            report, status = interleaved(
                cli, {each: [TFWATCH, each] for each in ("report", "status")}, 1
            ).values()
            bar("report against status, wall time", report.wall / status.wall, 2)


def fill(recorder, size):
    """With copies of one recorded workspace, which is then retired."""
    recorder.plan(STAMP, FOLLOWER, change("thing.real"))
    recorder.service.retire("prod")
    now, ids = datetime.now(UTC), range(2, size + 2)
    with recorder.database.writing() as session:
        connection = session.connection()

        def copy(table, template, variants):
            columns = {name: value for name, value in template._mapping.items() if name != "id"}
            connection.execute(insert(table), [columns | variant for variant in variants])

        (workspace,), (first_run,), findings = (
            connection.execute(select(table)).all() for table in (WorkspaceRow, RunRow, FindingRow)
        )
        described = {"retired": False, "last_seq": RUNS_EACH, "last_run_at": now}
        named = ({"id": n, "name": f"w{n}", "labels": {"team": f"t{n % 40}", "stack": f"s{n}"}} for n in ids)
        copy(WorkspaceRow, workspace, (described | each for each in named))
        for finding in findings:
            copy(FindingRow, finding, ({"workspace_id": n} for n in ids))
        for seq in range(1, RUNS_EACH + 1):
            at = now - (RUNS_EACH - seq) * APART
            results = ({"workspace_id": n, "result": "changes" if (n + seq) % 50 else "failed"} for n in ids)
            copy(RunRow, first_run, ({"seq": seq, "at": at} | each for each in results))
            past = {
                "address": "thing.past",
                "first_seen": at - APART,
                "last_seen": at - APART,
                "resolved_at": at,
            }
            copy(FindingRow, findings[-1], (past | {"workspace_id": n} for n in ids[seq % 20 :: 20]))
        if recorder.database.file is None:
            connection.exec_driver_sql("ANALYZE")  # As autovacuum would.
