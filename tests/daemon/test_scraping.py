"""A scrape keeps what it wrote for each workspace, and that must never show."""

import asyncio
import random
import socket
import subprocess
import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest
from fastapi import FastAPI
from prometheus_client.core import GaugeMetricFamily

from tests.support.plans import FOLLOWER, STAMP, change
from tests.support.prometheus import program
from tfwatch.daemon.http.probes import probes
from tfwatch.daemon.http.server import serving
from tfwatch.daemon.http.sharing import SharedWork
from tfwatch.daemon.live import Live
from tfwatch.daemon.metrics.exposition import Exposition, Samples, expose, labels
from tfwatch.daemon.metrics.scrape import Scraper
from tfwatch.findings import cache
from tfwatch.storage import workspaces
from tfwatch.watch.requests import SilenceRequest

IDLE = SimpleNamespace(backlog=lambda: (0, None))


def text(exposition):
    whole = b"".join(exposition.chunks())
    assert len(whole) == exposition.length
    return whole.decode()


def lines(scraper):
    return [line for line in text(scraper.scrape()).split("\n") if not line.startswith("process_")]


def test_the_text_is_what_the_client_library_would_write():
    chance = random.Random(1)
    awkward = ['"', "\\", "\n", "\\n", "\r", "{", "}", ",", "=", " ", "#", "é", "🙂", "\u2028", "a"]
    numbers = [0, True, False, 3, 0.25, 1234567, 1798276005.000003]
    family, parts = GaugeMetricFamily("g", "Meaning."), [Samples() for _ in range(1500)]
    for samples in parts:
        for _ in range(chance.randrange(3)):
            names = chance.sample(["workspace", "address", "Team", "_a", "a", "a1", "values"], 3)
            values = {name: "".join(chance.choices(awkward, k=chance.randrange(5))) for name in names}
            number = chance.choice(numbers)
            samples.add("g", labels(**values), number)
            family.add_sample("g", values, number)
    assert text(expose({"g": "Meaning."}, parts, [])) == text(expose({}, [], [family]))


def test_promtool_finds_no_fault_in_a_scrape(recorder):
    recorder.plan(STAMP, FOLLOWER, change('thing.a["\\"é\\\\\n{}"]', "delete"), workspace='a"\\é', times=2)
    scraped = text(Scraper(Live(recorder.watcher, threading.Event()), IDLE).scrape())
    assert 'action="delete"' in scraped
    command = [program("promtool"), "check", "metrics"]
    done = subprocess.run(command, input=scraped, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


@pytest.mark.both_databases
def test_a_replica_that_has_seen_every_step_agrees_with_one_that_has_just_started(recorder, monkeypatch):
    monkeypatch.setattr(cache, "BATCH", 2)
    for name in "abc":
        recorder.plan(STAMP, FOLLOWER, workspace=name)
    recorder.plan(change("thing.db"), workspace="proven")
    recorder.plan(change("thing.db"), workspace="proven", after_apply=True, times=2)
    service, live = recorder.service, Live(recorder.watcher, threading.Event())

    def silence(**what):
        service.add_silence(SilenceRequest(**what, seconds=60))

    def configure(**settings):
        recorder.configure(**settings)
        live.watcher = recorder.watcher

    def edit(name, /, **columns):
        with recorder.database.writing() as session:
            workspaces.named(session, name).sqlmodel_update(columns)

    steps = {
        "a run": lambda: recorder.plan(STAMP, change("thing.new"), workspace="a"),
        "a failure": lambda: recorder.fail(workspace="b"),
        "a new workspace": lambda: recorder.plan(workspace="0"),
        "a reset": lambda: service.reset("thing.db", "proven"),
        "a silence": lambda: silence(resource="thing.stamp", workspace="a"),
        "its expiry": lambda: setattr(recorder, "now", recorder.now + timedelta(minutes=2)),
        "another silence": lambda: silence(resource="thing.stamp", workspace="a"),
        "its removal": lambda: service.remove_silence(2),
        "a silence for a group": lambda: silence(group=recorder.findings()["thing.stamp"].group),
        "its end": lambda: service.remove_silence(3),
        "an ignore rule": lambda: configure(ignore=[{"address": "thing.stamp", "workspace": "c"}]),
        "a rename out of its reach": lambda: edit("c", name="d"),
        "labels": lambda: edit("b", labels={"team": "web"}),
        "a timeout": lambda: edit("b", timeout_seconds=60),
        "a schedule": lambda: edit("b", next_run_at=recorder.now),
        "a retirement": lambda: service.retire("a"),
        "a return": lambda: edit("a", retired=False),
    }
    scraper = Scraper(live, IDLE)
    before = lines(scraper)
    for name, step in steps.items():
        step()
        after = lines(scraper)
        assert before != after == lines(Scraper(live, IDLE)), name
        before = after


def test_only_the_workspaces_that_have_changed_are_read_again(recorder):
    read = []
    kept = cache.WorkspaceCache(lambda current: read.append(current.workspace.name))
    for name in "aba":
        recorder.plan(STAMP, workspace=name)
        with recorder.database.reading() as session:
            kept.read(session, (), recorder.now)
    assert read == list("aba")


def test_those_who_ask_during_a_collection_share_the_next_even_if_it_fails_or_some_leave():
    begun, may_end, outcomes = threading.Event(), threading.Event(), iter([1, OSError(), 3])

    def work():
        begun.set()
        may_end.wait(60)
        if isinstance(outcome := next(outcomes), Exception):
            raise outcome
        return outcome

    async def ask():
        shared = SharedWork(work)
        first = asyncio.create_task(shared.result())
        await asyncio.to_thread(begun.wait, 60)
        leaving, *later = (asyncio.create_task(shared.result()) for _ in range(50))
        await asyncio.sleep(0)
        leaving.cancel()
        may_end.set()
        return await first, await asyncio.gather(*later, return_exceptions=True), await shared.result()

    first, later, last = asyncio.run(ask())
    assert (first, {type(each) for each in later}, last) == (1, {OSError}, 3)


def test_a_client_that_stops_reading_is_dropped_at_shutdown_and_not_waited_for(caplog):
    app, large = FastAPI(), Exposition([b"#" * 100] * 500_000, 50_000_000)
    app.include_router(probes(None, lambda: large))
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname(), timeout=60) as client,
        serving(app, listener),
    ):
        client.sendall(b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert client.recv(12) == b"HTTP/1.1 200"
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []
