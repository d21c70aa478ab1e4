"""Rate limits, redirects and sizes."""

from contextlib import closing

import pytest

from tests.support.hcp.records import Link, archive_of, version
from tests.support.hcp.stand_in import SIGNED
from tests.support.plans import SOURCE, STAMP, plan_json
from tests.support.receivers import receiver
from tfwatch.config.hcp import HcpOrganization
from tfwatch.engine.failures import RunFailed
from tfwatch.watch.hcp.api import HcpApi
from tfwatch.watch.hcp.service import RUNS


@pytest.fixture
def api(hcp, time):
    with closing(HcpApi(HcpOrganization(**hcp.entry()), time, seconds=600)) as opened:
        yield opened


@pytest.mark.parametrize(("suffix", "window"), [("", 1), ("/runs", 60)])
def test_no_window_has_more_than_thirty_requests(api, hcp, prod, time, suffix, window):
    sent = []
    hcp.interfere = lambda path: sent.append(time.now)
    for _ in range(65):
        api.document(f"/workspaces/{prod.record.id}{suffix}", RUNS)
    assert all(later - earlier > window for earlier, later in zip(sent, sent[30:], strict=False))
    assert sent[-1] - sent[0] < 3 * window


@pytest.mark.parametrize(("header", "wait"), [("7.25", 7.25), ("nan", 0.1), ("soon", 1), ("1e12", 120)])
def test_a_refusal_is_waited_out(api, hcp, prod, time, header, wait):
    began = time.now
    hcp.interfere = lambda path: (429, {"X-RateLimit-Reset": header}, b"") if len(hcp.paths) == 1 else None
    assert api.document(f"/workspaces/{prod.record.id}/runs", RUNS)
    assert time.now - began == pytest.approx(wait)


def test_refusals_without_end_are_a_failure_that_may_pass(api, hcp):
    hcp.interfere = lambda path: (429, {"X-RateLimit-Reset": "100"}, b"")
    with pytest.raises(RunFailed, match="rate limit") as raised:
        api.document("/workspaces/ws-1", RUNS)
    assert (raised.value.failure.transient, len(hcp.paths)) == (True, 7)


def test_the_api_itself_may_not_redirect(api, hcp):
    hcp.interfere = lambda path: (301, {"Location": f"https://{hcp.hostname}{SIGNED}"}, b"")
    with pytest.raises(RunFailed, match="follows no redirect"):
        api.document("/workspaces/ws-1", RUNS)
    assert len(hcp.paths) == 1


def test_a_download_that_fails_names_no_link(poller, prod, hcp):
    prod.plan(plan_json(STAMP), version({"main.tf": SOURCE}))
    with receiver() as plain:
        for location in (f"{plain.url}/s1gned", f"https://localhost:1{SIGNED}", SIGNED, "https://[s1gned"):
            hcp.interfere = lambda path, to=location: (307, {"Location": to}, b"") if SIGNED in path else None
            assert "s1gned" not in poller.scan().workspaces["prod"].error
    hcp.interfere = lambda path: None
    assert poller.scan().verdicts == {"thing.stamp": "phantom"}


@pytest.mark.parametrize(("json", "said"), [(b" " * 5000, "larger than 4,096"), (b"hunter2", "not")])
def test_a_plan_that_cannot_be_read_fails_its_own_run_only(poller, prod, hcp, json, said):
    poller.configure(hcp.entry(), max_upload="4kb")
    prod.move(prod.plan(json, version(None)), "discarded")
    prod.plan(plan_json(STAMP), version(None))
    unread, read = poller.scan().runs
    assert (said in unread.error, "hunter2" in unread.error, read.result) == (True, False, "changes")


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (None, "archived"),
        (b"not gzip", "damaged"),
        (archive_of({"main.tf": SOURCE})[:-20], "damaged"),
        ({"main.tf": "#" * 200_000}, "unpacks to more than"),
        ({"main.tf": SOURCE, "../../escaped.tf": ""}, "leads outside"),
        ({"main.tf": SOURCE, "x" * 300: ""}, "unreasonable"),
        ({"main.tf": SOURCE, "main.tf/below": ""}, "a path twice"),
        ({"README.md": ""}, "no Terraform files"),
    ],
)
def test_source_that_cannot_be_read_costs_only_the_line(poller, prod, hcp, home, files, said):
    poller.configure(hcp.entry(), max_upload="100kb")
    prod.plan(plan_json(STAMP), version(files))
    (run,) = poller.scan().runs
    assert (run.result, said in run.warnings[0]) == ("changes", True)
    assert list(home.folder("scratch").iterdir()) == []


def test_source_reaches_no_file_of_this_machine(poller, hcp, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "main.tf").write_text(SOURCE)
    upwards = "../" * 40 + str(outside).lstrip("/")
    calls = f'module "a" {{ source = "{upwards}" }}\nmodule "b" {{ source = "./b" }}\n'
    files = {"main.tf": calls + 'module "c" { source = "./c" }\n', "b": Link(outside), "b/planted.tf": ""}
    files |= {
        "c": Link("inside"),
        "inside/main.tf": SOURCE + "# ours",
        "linked.tf": Link(outside / "main.tf"),
    }
    changes = [STAMP | {"address": f"module.{m}.thing.stamp", "module_address": f"module.{m}"} for m in "abc"]
    hcp.add("prod").plan(plan_json(STAMP, *changes), version(files))
    located = [address for address, finding in poller.scan().recorder.findings().items() if finding.location]
    assert located == ["module.c.thing.stamp"]
    assert [file.name for file in outside.iterdir()] == ["main.tf"]
