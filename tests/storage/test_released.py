"""A database that a release wrote opens whole in every later one."""

import json
import shutil
from contextlib import closing

import pytest

from tests.storage.released.make import HERE, KEY, LATER, PLANNED, answers, row_counts
from tests.support.plans import Recorder
from tfwatch.storage import schema
from tfwatch.storage.database import Database

RELEASED = sorted(HERE.glob("*.db"))


def within(now, then):
    """`now`, less the keys that have been added since."""
    if isinstance(then, dict):
        return {key: within(now[key], value) for key, value in then.items()}
    if isinstance(then, list):
        return [within(*pair) for pair in zip(now, then, strict=True)]
    return now


def test_todays_schema_has_a_database():
    assert RELEASED[-1].stem == schema.REVISIONS[-1]


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: file.stem)
def test_it_gives_the_same_answers_and_its_findings_go_on(file, home, monkeypatch):
    monkeypatch.setenv("TFWATCH_KEY", KEY)
    kept = json.loads(file.with_suffix(".json").read_text())
    shutil.copyfile(file, home.folder() / home.database.name)
    with closing(Database.open(None, home)) as database:
        recorder = Recorder(home, database, LATER)
        assert within(row_counts(home.database), kept["rows"]) == kept["rows"]
        now, then = answers(recorder.service), kept["answers"]
        for status in (now["status"], then["status"]):  # What counts as worst is not stored.
            status["findings"].sort(key=lambda finding: finding["id"])
        assert within(now, then) == then

        before = recorder.findings()["thing.capped"]
        assert recorder.plan(*PLANNED, serial=2).warnings == []
        after = recorder.findings()["thing.capped"]
        assert (after.id, after.streak, after.verdict) == (before.id, before.streak + 1, "phantom")
