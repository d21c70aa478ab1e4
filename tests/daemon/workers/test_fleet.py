"""Two replicas of `serve` and three workers, through a killed worker and a restart of the database."""

import signal
from itertools import pairwise

import httpx

from tests.support.receivers import receiver
from tests.support.stacks import PHANTOM, Stack
from tests.support.tools import eventually
from tfwatch.config.schedules import parse_schedule

SCHEDULE = "10s"
NAMES = ("early", "late", "gated")
WORKAROUND = """\
resource "terraform_data" "stamp" {
  lifecycle { ignore_changes = [triggers_replace] }
}
"""


def finding_metrics(serve):
    lines = httpx.get(f"{serve.url}/metrics").raise_for_status().text.splitlines()
    return [line for line in lines if line.startswith(("tfwatch_finding", "tfwatch_replacement"))]


def test_a_fleet_outlives_a_killed_worker_and_a_restarted_database(own_server, fleet):
    early = Stack(fleet.folder / "early").write(PHANTOM).apply()
    late = Stack(fleet.folder / "late").write(PHANTOM).apply()
    (workaround := late.path / "override.tf").write_text(WORKAROUND)
    with receiver() as hook:
        fleet.configure(
            defaults={"schedule": SCHEDULE},
            workspaces=[
                {"name": "early", "path": early.path},
                {"name": "late", "path": late.path},
                fleet.gated_workspace("gated"),
            ],
            notify=[{"type": "webhook", "url": hook.url}],
        )
        hook.down()  # So that the first alert has to come through the restart.
        serves = [fleet.start(f"serve-{number}", "serve") for number in (1, 2)]
        workers = {name: fleet.start(name, "worker") for name in ("one", "two", "three")}
        doomed = fleet.gate.arrival(1)
        eventually(lambda: fleet.runs("early") and fleet.runs("late"))

        killed = workers.pop(doomed.machine)
        killed.stop(signal.SIGKILL)
        own_server.stop()
        eventually(lambda: not any(each.is_ready() for each in (*serves, *workers.values())))
        workaround.unlink()  # The second alert is raised after the restart.
        own_server.start()
        before = {name: len(fleet.runs(name)) for name in NAMES}
        hook.up()

        assert fleet.gate.arrival(2).machine in workers
        leftovers = list((fleet.folder / doomed.machine / "scratch").iterdir())
        assert leftovers
        workers["restarted"] = fleet.start(doomed.machine, "worker")
        eventually(lambda: not doomed.is_alive and not any(folder.exists() for folder in leftovers))
        fleet.gate.open()
        eventually(lambda: all(len(fleet.runs(name)) >= before[name] + 2 for name in NAMES), timeout=180)
        hook.wait_for(2)

        assert all(each.is_ready() for each in (*serves, *workers.values()))
        assert [each.stop() for each in workers.values()] == [0, 0, 0]
        assert all(status == "todo" for _, status in fleet.jobs())
        assert finding_metrics(serves[0]) == finding_metrics(serves[1])
        for name in ("early", "late"):
            assert serves[1].metric("tfwatch_finding_info", workspace=name, verdict="phantom") == 1
        assert sorted(message["workspace"] for message in hook.messages) == ["early", "late"]

    for name in NAMES:
        assert "failed" not in fleet.results(name)
        slots = [parse_schedule(SCHEDULE).next_after(at, name) for at, _, _ in fleet.runs(name)]
        assert all(earlier < later for earlier, later in pairwise(slots)), "two runs served one slot"
    assert not any("Traceback" in each.log for each in (*serves, *workers.values(), killed))
