import random
from datetime import timedelta
from itertools import groupby

import pytest

from tests.support.plans import change
from tfwatch.plans.capture import Commit
from tfwatch.watch.errors import AmbiguousError, NotFoundError

pytestmark = pytest.mark.both_databases

A = change("thing.a")


def spans(recorder, resource="thing.a", workspace=None, since=None):
    return recorder.service.history(resource, workspace, since).spans


def test_equal_runs_fold_into_spans_newest_first(recorder):
    recorder.plan(times=4, commit=Commit("7" * 40, "Start"))
    recorder.plan(A, times=3, commit=Commit("9" * 40, "Stamp builds"))
    recorder.fail(times=2)
    recorder.plan(A, times=2)
    recorder.plan(A, after_apply=True, applied_commit="9" * 40, serial=2)
    assert [(span.runs, span.action, span.current, span.note) for span in spans(recorder)] == [
        (3, "replace", True, "applied, and came straight back"),
        (2, "unknown", False, "plan failed"),
        (3, "replace", False, 'first seen: "Stamp builds"'),
        (4, "none", False, ""),
    ]
    newest = spans(recorder)[0]
    assert (newest.start, newest.to) == (recorder.now - timedelta(hours=2), recorder.now)


def test_since_cuts_a_span_at_a_run(recorder):
    recorder.plan(A, times=5)
    assert [span.runs for span in spans(recorder, since=recorder.now - timedelta(hours=1))] == [2]
    assert spans(recorder, since=recorder.now + timedelta(hours=1)) == []


@pytest.mark.parametrize("seed", range(3))
def test_the_spans_say_what_each_run_planned(recorder, seed):
    steps = {
        "replace": lambda: recorder.plan(A),
        "replace partly": lambda: recorder.plan(A, partial=True),
        "update": lambda: recorder.plan(change("thing.a", "update")),
        "none": recorder.plan,
        "unknown failed": recorder.fail,
        "unknown left out": lambda: recorder.plan(partial=True),
    }
    story = ["replace", *random.Random(seed).choices(list(steps), k=40)]
    run_ids = [steps[step]().id for step in story]
    actions = [step.split()[0] for step in story]

    recorded = [span.action for span in reversed(spans(recorder)) for _ in range(span.runs)]
    assert recorded == actions
    assert len(spans(recorder)) == len(list(groupby(step.removesuffix(" partly") for step in story)))
    planned = [[each.action for each in recorder.service.run(run_id).changes] for run_id in run_ids]
    assert planned == [[] if action in ("none", "unknown") else [action] for action in actions]


class TestNaming:
    @pytest.fixture(autouse=True)
    def known(self, recorder):
        recorder.plan(*map(change, ["thing.web", "thing.web_2", 'module.x.thing.db["a*"]', "thing.cache[0]"]))
        recorder.plan(change("thing.web"), workspace="dev")

    @pytest.mark.parametrize(
        ("typed", "workspace", "found"),
        [
            ("thing.web", None, {("prod", "thing.web"), ("dev", "thing.web")}),
            ("thing.web", "dev", {("dev", "thing.web")}),
            ("thing.web*", "prod", {("prod", "thing.web"), ("prod", "thing.web_2")}),
            ("*[0]", None, {("prod", "thing.cache[0]")}),
            ("CACHE", None, {("prod", "thing.cache[0]")}),
            ('module.x.thing.db["a*"]', None, {("prod", 'module.x.thing.db["a*"]')}),
        ],
    )
    def test_exact_first_then_a_glob_or_a_part(self, recorder, typed, workspace, found):
        assert {(span.workspace, span.address) for span in spans(recorder, typed, workspace)} == found

    def test_an_ambiguous_part_gets_the_candidates(self, recorder):
        with pytest.raises(AmbiguousError, match=r"(?s)3 resources.*thing.web_2 \(-w prod\)"):
            spans(recorder, "web")

    @pytest.mark.parametrize(
        ("typed", "workspace", "hint"),
        [
            ("cahce", None, r"Did you mean thing.cache\[0\]"),
            ("x", "prd", "Did you mean prod"),
            ("%", None, "only once"),
        ],
    )
    def test_an_unknown_name_gets_the_nearest(self, recorder, typed, workspace, hint):
        with pytest.raises(NotFoundError, match=hint):
            spans(recorder, typed, workspace)

    def test_explain_prefers_the_finding_that_is_still_open(self, recorder):
        with pytest.raises(AmbiguousError):
            recorder.service.explain("thing.web", None)
        recorder.plan()
        assert recorder.service.explain("web", None).finding.workspace == "dev"
        assert recorder.service.explain("thing.web", "prod").finding.resolved_at == recorder.now


def test_a_workspace_is_suggested_by_the_end_of_its_path(recorder):
    recorder.plan(A, workspace="stacks/production/api")
    with pytest.raises(NotFoundError, match="Did you mean stacks/production/api"):
        spans(recorder, workspace="api")


def test_runs_come_in_pages(recorder):
    recorder.plan(times=5)
    first = recorder.service.runs("prod", 3, None)
    second = recorder.service.runs("prod", 3, first.next)
    assert ([run.id for run in first.runs + second.runs], second.next) == ([5, 4, 3, 2, 1], None)


def test_a_commit_that_left_the_source_alone_is_not_blamed(recorder):
    recorder.plan(commit=Commit("1" * 40, "Start"))
    recorder.plan(A, commit=Commit("2" * 40, "Another stack"))
    began = "Began with no change to the source or the variables. Other files changed, up to commit 2222222"
    assert recorder.findings()["thing.a"].onset[0].startswith(began)
