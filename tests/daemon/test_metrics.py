import sqlite3
from contextlib import closing
from pathlib import Path

import httpx

from tests.support.plans import FOLLOWER, STAMP, change
from tfwatch.daemon.metrics.findings import MAX_ADDRESSES
from tfwatch.daemon.metrics.groups import MAX_GROUPS

STORED = Path(__file__).with_name("scrape.txt")
OF_THE_PROCESS = ("#", "process_", "tfwatch_build_info", "tfwatch_config_last_reload_success_timestamp")


def test_a_scrape_is_read_from_the_history(cli, recorder):
    recorder.plan(workspace="api", seconds=3)
    recorder.plan(STAMP, FOLLOWER, change('thing.real["a\\"b"]'), workspace="api", times=2, seconds=40)
    recorder.plan(change("thing.once"), workspace="db")
    recorder.fail(workspace="db", seconds=0.5)
    recorder.plan(STAMP, workspace="retired")
    recorder.service.retire("retired")
    cli.configure(retention="36000d", ignore=[{"address": "thing.real"}])
    with cli.start("serve") as daemon:
        lines = httpx.get(f"{daemon.url}/metrics").text.splitlines()
    assert [line for line in lines if not line.startswith(OF_THE_PROCESS)] == STORED.read_text().splitlines()


def test_the_cap_keeps_roots_before_cascades_and_old_before_new(cli, recorder):
    many = [change(f"thing.many[{number}]") for number in range(MAX_ADDRESSES)]
    recorder.plan(FOLLOWER, STAMP)
    recorder.plan(*many, FOLLOWER, STAMP)
    with cli.start("serve") as daemon:
        assert daemon.metric("tfwatch_replacement_streak_runs", address="thing.stamp") == 2
        assert daemon.metric("tfwatch_replacement_streak_runs", address="thing.follower") is None
        assert daemon.metric("tfwatch_findings_omitted") == 2


def test_the_cap_makes_room_for_a_delete(cli, recorder):
    many = [change(f"thing.many[{number}]") for number in range(MAX_ADDRESSES)]
    recorder.plan(*many)
    recorder.plan(*many, change("thing.db", "delete"), times=2)
    with cli.start("serve") as daemon:
        assert daemon.metric("tfwatch_finding_info", address="thing.db", action="delete") == 1
        assert daemon.metric("tfwatch_findings_omitted") == 1


def test_the_cap_on_groups_keeps_the_widest_and_then_the_worst(cli, recorder):
    recorder.root = "one-root-module"
    many = [change(f"thing.n{number:03}") for number in range(MAX_GROUPS)]
    recorder.plan(*many, change("thing.z", "delete"), times=2)
    instances = change('thing.wide["a"]', "update"), change('thing.wide["b"]', "update")
    for name in ("a", "b", "ignored", "retired"):
        recorder.plan(*instances, workspace=name, times=2)
    recorder.plan(*instances, workspace="unconfirmed")
    recorder.service.retire("retired")
    cli.configure(retention="36000d", ignore=[{"address": "*", "workspace": "ignored"}])
    with cli.start("serve") as daemon:
        reach = {'thing.wide["a"]': 2, "thing.z": 1, "thing.n097": 1, "thing.n098": None}
        assert {each: daemon.metric("tfwatch_group_workspaces", address=each) for each in reach} == reach
        assert daemon.metric("tfwatch_groups_omitted") == 2


def test_a_database_error_fails_the_scrape(cli, recorder, database):
    recorder.plan(STAMP)
    with cli.start("serve") as daemon, closing(sqlite3.connect(database.file)) as connection:
        connection.execute("ALTER TABLE finding RENAME TO elsewhere")
        assert httpx.get(f"{daemon.url}/metrics").status_code == 503
        connection.execute("ALTER TABLE elsewhere RENAME TO finding")
        assert daemon.metric("tfwatch_findings", verdict="phantom") == 1
        connection.execute("ALTER TABLE workspace RENAME TO elsewhere")
        assert httpx.get(f"{daemon.url}/metrics").status_code == 503
