import re

import pytest

from tests.daemon.http.pages.site import REAL
from tests.support.proxy import proxied
from tfwatch.storage import workspaces
from tfwatch.storage.tables import WorkspaceOrigin


def refusal(response):
    assert response.headers["Content-Type"].startswith("text/html"), response.text
    return response.status_code, re.search("<h1>(.*)</h1>", response.text)[1]


def test_an_empty_overview_says_how_to_begin(client):
    assert "tfwatch init" in client.get("/").raise_for_status().text


def test_a_workspace_that_has_never_planned_does_not_read_as_clean(recorder, client):
    with recorder.database.writing() as session:
        workspaces.lock(session, "new", WorkspaceOrigin.PUSHED)
    recorder.fail(workspace="broken")

    assert "not yet planned" in client.get("/").text
    new, broken = (client.get(f"workspaces/{name}").text for name in ("new", "broken"))
    assert "Not yet planned" in new
    assert "Unclosed configuration block" in broken
    assert "Close it." in broken
    assert "No open findings" not in new + broken


@pytest.mark.both_databases
def test_a_wrong_link_gets_a_page_that_says_so(recorder, client):
    recorder.plan(REAL)

    for path in (
        "findings/2",
        "findings/x",
        f"findings/{10**30}",
        "workspaces/",
        "workspaces/%00",
        "static/x",
        "static/",
        "findings",
        "findings/1/more",
        "workspaces/p*",
        "nowhere",
        "nowhere/at/all/",
        "%ff",
    ):
        assert refusal(client.get(path)) == (404, "Not found"), path
    for path in (
        "?page=0",
        "?page=1&page=2",
        "?status=x",
        "?status=drift&status=x",
        "?silenced=x",
        "?silenced=only&silenced=hidden",
        f"?q={'x' * 2000}",
        "?" + "&".join(f"label={number}" for number in range(21)),
        "workspaces/prod?before=x",
        "findings/1?history=0",
    ):
        assert refusal(client.get(path)) == (400, "This link is not right"), path
    assert "Did you mean prod?" in client.get("workspaces/prd").text
    assert "No runs that old" in client.get("workspaces/prod?before=-5").text


def test_a_database_error_gets_a_page_and_never_reads_as_all_clear(recorder, client):
    recorder.plan(REAL)
    client.get("/").raise_for_status()
    with recorder.database.engine.begin() as connection:
        connection.exec_driver_sql("ALTER TABLE workspace RENAME TO gone")

    for path in ("/", "workspaces/prod", "findings/1"):
        assert refusal(client.get(path)) == (503, "The history cannot be read")


def test_a_resolved_finding_leads_to_the_one_that_followed_it(recorder, client):
    recorder.plan(REAL)
    recorder.plan()
    recorder.plan(REAL)

    page = client.get("findings/1").raise_for_status().text

    assert "Resolved on" in page
    assert '<a href="../findings/2">an open finding</a>' in page
    assert "silence add" not in page


def test_the_api_still_refuses_in_json(client):
    assert "openapi.json" in client.get("api/v1/nowhere").json()["error"]
    assert "openapi.json" in client.get("api/v1/status/").json()["error"]


def test_a_slash_at_the_end_is_dropped_and_the_path_of_a_proxy_kept(recorder, client):
    recorder.plan(REAL, workspace="net/eu")

    with proxied(str(client.base_url)) as proxy:
        for typed, meant in {
            "findings/1/": "findings/1",
            "findings/1/?history=2": "findings/1?history=2",
            "workspaces/net/eu/": "workspaces/net/eu",
        }.items():
            assert client.get(f"{proxy.url}/{typed}").raise_for_status().url == f"{proxy.url}/{meant}"
        assert proxy.strays == []
