"""Who gets in, for how long, and what they are told when they do not."""

from datetime import timedelta

import httpx
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from joserfc.jwk import ECKey
from structlog.testing import capture_logs

from tests.daemon.http.signin.people import buttons_of, text_of
from tests.daemon.http.test_access import ask_every_route
from tests.support.oidc import CLIENT_SECRET
from tests.support.tools import free_port
from tfwatch.daemon.http.signin.addresses import Addresses
from tfwatch.storage.tables import SessionRow

DISCOVERY = "/.well-known/openid-configuration"


def test_configuring_it_closes_loopback_to_all_but_the_probes(daemon):
    http = daemon.served.http
    closed = [http.get("/"), http.get("/api/v1/status"), http.post("/api/v1/scan", json={})]
    assert [each.status_code for each in closed] == [403, 403, 403]
    assert "only people who sign in" in closed[0].text
    for path in ("/healthz", "/readyz", "/metrics", "/static/base.css"):
        assert http.get(path).status_code == 200


def test_a_stranger_reaches_only_the_sign_in_and_what_it_needs(daemon):
    codes = ask_every_route(daemon.served, {"Accept": "text/html"})
    opened = {path for (_, path), code in codes.items() if code not in (401, 403)}
    assert opened == {"/auth/login", "/auth/callback", "/auth/signed-out", "/static/{name}"}


@pytest.mark.both_databases
def test_a_browser_is_sent_to_sign_in_and_returns_to_its_page(daemon):
    browser, url = daemon.browser(), daemon.served.url
    asked = browser.get("/?label=team%3Dplatform&q=a+b")
    assert asked.status_code == 401
    at_provider = browser.get(asked.headers["Refresh"].removeprefix("0; url=")).headers["Location"]
    daemon.provider.claims = {"sub": "7", "email": "ci-bot@example.com", "groups": ["engineering"]}
    back = browser.get(daemon.provider.authorize(at_provider))
    assert back.headers["Location"] == f"{url}/?label=team%3Dplatform&q=a+b"
    assert "ci-bot@example.com reader Sign out" in text_of(browser.get("/"))
    assert [name.rpartition("_")[0] for name in browser.cookies] == ["tfwatch_session"]


def test_tokens_keep_working_and_a_session_is_none(start, monkeypatch):
    monkeypatch.setenv("TFWATCH_READ_TOKEN", "r")
    monkeypatch.setenv("TFWATCH_WRITE_TOKEN", "w")
    daemon = start()
    stranger, writer = daemon.browser(), daemon.signed_in()
    assert stranger.get("/api/v1/status", headers={"Authorization": "Bearer r"}).status_code == 200
    assert stranger.delete("/api/v1/silences/1", headers={"Authorization": "Bearer w"}).status_code == 404
    assert "read with a token" in stranger.get("/").text
    assert stranger.get("/?basic").headers["WWW-Authenticate"].startswith("Basic")
    assert stranger.get("/", auth=("any", "r")).status_code == 200
    assert stranger.post("/actions/plan", headers={"Authorization": "Bearer w"}).status_code == 401
    for path in ("/api/v1/scan", "/api/v1/admin/diff", "/"):
        assert writer.post(path, json={}).status_code == 401


@pytest.mark.parametrize(
    ("groups", "told"),
    [
        (None, "names no group of yours in the claim groups"),
        (["sales", "Platform"], "none of your groups (sales, Platform)"),
        ("platform-interns", "none of your groups (platform-interns)"),
        ({"platform": True}, "names no group"),
    ],
)
def test_someone_in_no_listed_group_gets_no_session(daemon, groups, told):
    browser = daemon.browser()
    refused = browser.sign_in(groups=groups)
    assert (refused.status_code, told in text_of(refused)) == (403, True)
    assert browser.get("/").status_code == 401


def test_groups_may_come_from_another_claim_or_from_userinfo(daemon):
    daemon.configure({"groups_claim": "roles"})
    assert daemon.browser().sign_in(groups=["platform"]).status_code == 403
    assert daemon.browser().sign_in(roles="platform").status_code == 303
    daemon.provider.userinfo = {"roles": [*map(str, range(2000)), "platform"]}
    assert daemon.browser().sign_in().status_code == 303
    daemon.provider.userinfo["sub"] = "someone else"
    assert daemon.browser().sign_in().status_code == 502


@pytest.mark.parametrize(
    ("listed", "configured", "asked"),
    [
        (None, None, "openid profile email groups"),
        (["openid", "profile", "email", "offline_access"], None, "openid profile email"),
        (["openid"], ["teams", "openid"], "openid teams"),
    ],
)
def test_scopes(daemon, listed, configured, asked):
    daemon.provider.metadata = {"scopes_supported": listed}
    daemon.configure({"scopes": configured})
    daemon.browser().begin()
    assert [each["scope"] for each in daemon.provider.asked.values()] == [asked]


def test_a_token_that_is_not_for_this_sign_in_is_refused(daemon):
    wrong = [{"aud": "another"}, {"iss": "https://other.example"}, {"nonce": "x"}, {"exp": 1}, {"sub": None}]
    browser = daemon.browser()
    assert [browser.sign_in(**claims).status_code for claims in wrong] == [502] * len(wrong)
    daemon.provider.signing_key = ECKey.generate_key("P-256")
    assert "bad_signature" in browser.sign_in().text
    daemon.provider.token_answer = {"id_token": None}
    assert "sent no ID token" in browser.sign_in().text
    assert browser.get("/").status_code == 401


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(daemon, recorder):
    daemon.provider.claims = {"sub": "7", "groups": ["platform"]}
    asker, other = daemon.browser(), daemon.browser()
    first_tab, second_tab, late = (asker.begin(page) for page in ("report", "silences", ""))
    assert other.get(first_tab).status_code == 400
    assert asker.get(first_tab).headers["Location"].endswith("/report")
    assert asker.get(second_tab).headers["Location"].endswith("/silences")
    asker.act("/auth/logout")
    assert asker.get(first_tab).status_code == 400
    recorder.now += timedelta(minutes=16)
    assert asker.get(late).status_code == 400


def test_a_refusal_at_the_provider_is_quoted_as_text(daemon):
    browser = daemon.browser()
    callback = httpx.URL(browser.begin()).copy_remove_param("code")
    page = browser.get(callback.copy_merge_params({"error": "access_denied", "error_description": "<b>No"}))
    assert "did not sign you in (access_denied: &lt;b&gt;No)" in page.text


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ((503, "Away"), "answered 503 for /.well-known/openid-configuration. Try again later."),
        ((404, "No"), "answered 404 for /.well-known/openid-configuration. Check issuer."),
        ((200, "<html>"), "does not answer in OpenID Connect"),
        ((200, []), "does not answer in OpenID Connect"),
        ((200, {"issuer": "https://other.example"}), "calls itself something else"),
    ],
)
def test_a_provider_that_is_not_right_gives_a_page_and_sessions_go_on(daemon, answer, told):
    earlier = daemon.signed_in()
    daemon.provider.answers[DISCOVERY] = answer
    page = daemon.browser().get("/auth/login")
    assert (page.status_code, told in text_of(page)) == (502, True), page.text
    assert earlier.get("/").status_code == 200
    daemon.provider.answers.clear()
    daemon.signed_in()


def test_a_provider_that_is_down_and_a_wrong_secret_are_named(daemon):
    daemon.configure({"issuer": f"http://127.0.0.1:{free_port()}"})
    assert "cannot be reached" in daemon.browser().get("/auth/login").text
    daemon.configure({"client_secret": "wrong"})
    assert "(invalid_client). Check client_id and client_secret" in text_of(daemon.browser().sign_in())


def test_no_code_or_token_reaches_the_log_a_page_or_the_database(daemon, recorder):
    with capture_logs() as logs:
        browser = daemon.signed_in()
        callback = browser.begin()
        daemon.provider.asked.clear()  # It then refuses the code, and quotes it.
        page = browser.get(callback)
    assert [each["event"] for each in logs] == ["signed in", "sign-in failed"]
    assert list(logs[0]["groups"]) == ["platform"]
    assert "invalid_grant" in page.text
    with recorder.database.reading() as session:
        stored = repr(session.connection().execute(SessionRow.__table__.select()).one())
    for secret in (*daemon.provider.secrets, *browser.cookies.values()):
        assert secret not in f"{logs}{page.text}{stored}"
    assert CLIENT_SECRET not in repr(daemon.served.live.watcher.settings)


@pytest.mark.both_databases
def test_a_session_holds_on_another_daemon_until_sign_out(start):
    first = start()
    second = start(external_url=first.served.url)
    browser, copy = first.browser(), second.browser()
    first.provider.claims = {"sub": "7", "groups": ["platform"]}
    assert browser.get(browser.begin().replace(first.served.url, second.served.url)).status_code == 303
    copy.cookies.update(browser.cookies)
    assert [each.get("/").status_code for each in (browser, copy)] == [200, 200]

    assert browser.post("/auth/logout").status_code == 403  # Not from our own form.
    assert "You have signed out" in browser.act("/auth/logout").text
    assert [each.get("/").status_code for each in (browser, copy)] == [401, 401]


def test_a_session_ends_in_time_and_a_post_is_then_not_repeated(daemon, recorder):
    browser = daemon.signed_in()
    recorder.now += timedelta(hours=7)
    assert browser.get("/").status_code == 200
    daemon.configure({"session": "1h"})
    assert browser.get("/").status_code == 401
    daemon.configure()
    recorder.now += timedelta(hours=1)
    late = browser.post("/actions/plan?back=report", data={"workspace": "prod"})
    assert '/auth/login?back=report"' in late.text
    assert (late.status_code, "nothing was done" in late.text, "Refresh" in late.headers) == (
        401,
        True,
        False,
    )


def test_a_session_follows_a_reload(daemon):
    browser = daemon.signed_in()
    daemon.configure({"readers": "platform", "writers": []})
    assert "infra-bot reader" in text_of(browser.get("/"))
    daemon.configure({"writers": []})
    refused = browser.get("/")
    assert (refused.status_code, buttons_of(refused)) == (403, ["Sign out"])
    daemon.configure({"client_secret": "rotated"})
    assert browser.get("/").status_code == 200
    daemon.configure({"issuer": "https://other.example"})
    assert browser.get("/").status_code == 401


def test_cookies_keep_to_the_external_url(daemon):
    daemon.configure(external_url="https://tools.example.com/tf/")
    sent = daemon.browser().get("/auth/login", headers={"Host": "other.example"})
    redirect_uri = httpx.URL(sent.headers["Location"]).params["redirect_uri"]
    assert redirect_uri == "https://tools.example.com/tf/auth/callback"
    assert {"HttpOnly", "Path=/tf/", "SameSite=lax", "Secure"} < set(sent.headers["Set-Cookie"].split("; "))


@given(st.lists(st.sampled_from(["/", "\\", ".", "%2e", "%2E", "a", "?", "#", "\t", "\r\n", "@", "é", ":"])))
@example(["//other.example"])
@example(["%2e", ".", "/admin"])
def test_a_browser_is_only_ever_sent_back_to_a_page_of_ours(parts):
    url = Addresses("https://tools.example.com/tf").page("".join(parts))
    as_a_browser_reads_it = httpx.URL(url.lower().replace("%2e", ".").replace("\\", "/"))
    assert (as_a_browser_reads_it.host, as_a_browser_reads_it.path.split("/")[1]) == (
        "tools.example.com",
        "tf",
    )


def test_a_name_stays_text_and_fits_a_silence(daemon):
    browser = daemon.browser()
    browser.sign_in("<b>\0\u202e" + "n" * 300)
    assert f"<span>&lt;b&gt;\\x00\\u202e{'n' * 187}</span>" in browser.get("/").text
