import pytest

from tests.support.hcp.records import version
from tests.support.plans import change, plan_json
from tests.watch.hcp.test_runs import CAPPED, FILES
from tfwatch.config.errors import UserError
from tfwatch.config.loader import load_config
from tfwatch.watch.discovery.resolve import Estate
from tfwatch.watch.hcp.estate import with_polled


@pytest.fixture
def find(poller, hcp, time):
    hcp.add("net-prod", "Network", tag_names=["prod", "eu"], bindings={"team": "net"})
    hcp.add("net-dev", "Network", tag_names=["eu"], bindings={"team": "net"})
    hcp.add("app-prod", "Apps", tag_names=["prod"], bindings={"team": "app"})
    hcp.add("laptop", execution_mode="local")

    def found(*entries):
        poller.configure(*(hcp.entry(**entry) for entry in entries))
        return with_polled(Estate(()), poller.recorder.config.settings, time)

    return found


@pytest.mark.parametrize(
    ("entry", "names"),
    [
        ({}, "app-prod net-dev net-prod"),
        ({"include": ["net-*", "app-prod"], "exclude": "*-dev"}, "app-prod net-prod"),
        ({"tags": ["prod", "eu"]}, "net-prod"),
        ({"tags": ["team=net"]}, "net-dev net-prod"),
        ({"tags": ["prod", "team="]}, "app-prod net-prod"),
        ({"projects": ["apps", "Network"], "tags": "prod", "prefix": "hcp/"}, "hcp/app-prod hcp/net-prod"),
    ],
)
def test_by_name_tag_and_project(find, entry, names):
    estate = find(entry)
    assert ([each.name for each in estate.workspaces], estate.problems) == (names.split(), ())


def test_the_first_entry_that_finds_a_workspace_labels_it(find):
    estate = find({"projects": "Apps", "labels": {"team": "app"}}, {"labels": {"team": "rest"}})
    assert [each.labels["team"] for each in estate.workspaces] == ["app", "rest", "rest"]


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"token": "wrong"}, "does not accept the token"),
        ({"organization": "other"}, "Check `organization`"),
        ({"projects": "Nope"}, "no project 'Nope'"),
        ({"token": "${UNSET}"}, "not set on this machine"),
        ({"hostname": "localhost:1"}, "refused the connection"),
        ({"prefix": " "}, "another `prefix`"),
    ],
)
def test_an_entry_with_a_problem_spoils_no_other(find, entry, said):
    estate = find(entry, {"include": "app-prod"})
    assert [said in problem for problem in estate.problems] == [True]
    assert [each.name for each in estate.workspaces] == ["app-prod"]


def test_what_is_left_out_is_said(find):
    unmatched, local = find({"include": ["laptop", "typo"]}).warnings
    assert ("fits typo" in unmatched, "left out laptop: local execution" in local) == (True, True)


def test_a_list_that_changes_between_its_pages_is_not_believed(find, hcp):
    for number in range(150):
        hcp.add(f"w{number}")
    assert len(find({}).workspaces) == 153
    hcp.paths.clear()
    hcp.interfere = lambda path: hcp.workspaces.pop("w0") and None if len(hcp.paths) == 2 else None
    assert "changed while it was being read" in find({}).problems[0]


def test_one_that_has_gone_is_retired_but_none_because_the_api_failed(poller, hcp):
    for name in ("old", "kept"):
        hcp.add(name).plan(CAPPED, version(FILES))
    poller.scan()
    for answer in ((500, {}, b""), (404, {}, b""), (200, {}, b"<html>"), (200, {}, b"{}")):
        hcp.interfere = lambda path, answer=answer: answer
        with pytest.raises(UserError, match="hcp: acme"):
            poller.scan()
        assert poller.workspaces.keys() == {"old", "kept"}
    hcp.interfere = lambda path: None
    del hcp.workspaces["old"]
    assert poller.scan().workspaces.keys() == {"kept"}


def test_one_that_is_renamed_there_keeps_its_history(poller, prod):
    prod.plan(CAPPED, version(FILES))
    (before,) = poller.scan().runs
    prod.record.attributes["name"] = "production"
    assert [(run.id, run.workspace) for run in poller.scan().runs] == [(before.id, "production")]
    assert poller.workspaces.keys() == {"production"}


def test_one_that_takes_the_name_of_another_is_read_though_its_runs_are_older(poller, prod, hcp):
    green = hcp.add("green")
    green.plan(plan_json(change("thing.database", "delete")), version(FILES))
    prod.wait(days=1)
    prod.plan(CAPPED, version(FILES))
    poller.scan()
    del hcp.workspaces["prod"]
    green.record.attributes["name"] = "prod"
    assert poller.scan().verdicts == {"thing.database": "pending"}


def test_a_scan_by_name_says_why_the_name_may_be_unknown(poller, prod, hcp):
    poller.configure(hcp.entry(token="wrong"))
    with pytest.raises(UserError, match="does not accept the token"):
        poller.scan("prod")


def test_the_token_is_kept_from_plans_and_defaults_are_inherited(tmp_path):
    (file := tmp_path / "tfwatch.yaml").write_text(
        "defaults: {labels: {a: b}, values: unmarked, engine: tofu}\n"
        "hcp: [{organization: acme, hostname: 'HTTPS://Localhost:443/', token: '${TOKEN}', labels: {c: d}}]"
    )
    config = load_config(file, {"TOKEN": "secret\n"})
    (entry,) = config.settings.hcp
    assert config.credentials == {"TOKEN"}
    assert (entry.hostname, entry.labels, entry.values) == ("localhost", {"a": "b", "c": "d"}, "unmarked")


@pytest.mark.parametrize(
    "hostname", ["http://localhost", "me:pw@localhost", "localhost/api", "localhost:99999", ""]
)
def test_a_hostname_is_only_a_host(tmp_path, hostname):
    (file := tmp_path / "tfwatch.yaml").write_text(
        f"hcp: [{{organization: a, token: b, hostname: '{hostname}'}}]"
    )
    with pytest.raises(UserError, match="a host that serves HTTPS"):
        load_config(file)
