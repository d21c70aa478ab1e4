"""Rate limits, refusals, and where the token goes."""

from datetime import timedelta

import pytest

from tests.alerts.helpers import deliver, notifier
from tests.alerts.issues.helpers import deletes, file_on, plan, push, states
from tests.support.forges.stand_ins import TOKEN, stand_in
from tests.support.plans import STAMP
from tfwatch.alerts.forges.github import GitHub, endpoint

MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
SECONDARY = {"message": "You have exceeded a secondary rate limit."}


def answer(forge, status, body=(), headers=(), after=0):
    """To every write, once there are that many issues."""

    def intercept(call, serve):
        is_caught = call.method != "GET" and len(forge.issues) >= after
        return (status, dict(body), dict(headers)) if is_caught else serve(call)

    forge.intercept = intercept


def mend(forge):
    forge.intercept = lambda call, serve: serve(call)


def test_our_limits_are_within_those_of_github():
    assert GitHub.write_limits[MINUTE] <= 80
    assert GitHub.write_limits[HOUR] <= 500


def test_writes_keep_within_the_limits_across_restarts(recorder, github, monkeypatch):
    monkeypatch.setattr(GitHub, "write_limits", {MINUTE: 3, HOUR: 7})
    file_on(github, recorder)
    plan(recorder, "a", *deletes(9), times=2)
    made = []
    for seconds in (0, 59, 1, 60, 60, 3419, 1):
        recorder.now += timedelta(seconds=seconds)
        outcome = push(recorder)
        made.append(len(github.issues))
    assert (made, outcome) == ([3, 3, 6, 7, 7, 7, 9], "DONE")


@pytest.mark.parametrize(
    ("name", "status", "body", "headers", "seconds"),
    [
        ("github", 403, SECONDARY, {"Retry-After": "90"}, 90),
        ("github", 429, {}, {"Retry-After": "90"}, 90),
        ("github", 403, {}, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": 900}, 901),
        ("github", 403, SECONDARY, {"X-RateLimit-Remaining": "7", "X-RateLimit-Reset": 900}, 60),
        ("github", 429, {}, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": 10**6}, 3600),
        ("github", 429, {}, {"Retry-After": "soon", "X-RateLimit-Remaining": "0"}, 60),
        ("gitlab", 429, {}, {"Retry-After": "30"}, 30),
        ("gitlab", 429, {}, {"RateLimit-Remaining": "0", "RateLimit-Reset": 20}, 21),
    ],
)
def test_a_rate_limit_is_waited_out_and_loses_nothing(
    recorder, request, name, status, body, headers, seconds
):
    forge = request.getfixturevalue(name)
    file_on(forge, recorder)
    plan(recorder, "a", *deletes(3), times=2)
    epoch = int(recorder.now.timestamp())
    headers = {key: epoch + value if key.endswith("Reset") else value for key, value in headers.items()}
    answer(forge, status, body, headers, after=1)
    assert (push(recorder), states(forge)) == ("FAILED", [True])
    mend(forge)
    forge.calls.clear()
    recorder.now += timedelta(seconds=seconds - 1)
    assert (push(recorder), forge.calls) == ("DEFERRED", [])
    recorder.now += timedelta(seconds=1)
    assert (push(recorder), states(forge)) == ("DONE", [True] * 3)


def test_a_limit_that_names_no_time_is_waited_out_for_longer_each_time(recorder, github):
    file_on(github, recorder)
    plan(recorder, "a", STAMP)
    answer(github, 403, SECONDARY)
    for seconds in (60, 120, 240):
        push(recorder)
        assert notifier(recorder).pause_asked_for() == seconds
        recorder.now += timedelta(seconds=seconds)


@pytest.mark.parametrize("status", [403, 422])
def test_an_issue_that_is_refused_holds_up_no_other(recorder, github, monkeypatch, status):
    monkeypatch.setattr(GitHub, "write_limits", {MINUTE: 1})
    file_on(github, recorder)
    plan(recorder, "a", *deletes(3), times=2)
    github.intercept = lambda call, serve: (status, {}, {}) if "old0" in str(call.body) else serve(call)
    for _ in range(3):
        push(recorder)
        recorder.now += MINUTE
    assert states(github) == [True] * 2
    mend(github)
    assert (push(recorder), states(github)) == ("DONE", [True] * 3)


@pytest.mark.parametrize(
    ("status", "words"),
    [(401, "has expired"), (403, "may not do that"), (410, "turned off"), (201, "check `type` and `url`")],
)
def test_an_error_says_what_to_do_and_never_quotes_the_answer(recorder, github, status, words):
    file_on(github, recorder)
    plan(recorder, "a", STAMP)
    answer(github, status, {"message": f"No, {TOKEN}"})
    (sentence,) = deliver(recorder, seconds=5)
    assert words in sentence
    assert TOKEN not in sentence


@pytest.mark.parametrize("name", ["github", "gitlab"])
def test_the_token_follows_no_redirect_and_no_link(recorder, request, name):
    def link_elsewhere(call, serve):
        status, body, headers = serve(call)
        return status, body, headers and {"Link": f'<{other.root}{call.path}?page=2>; rel="next"'}

    forge = request.getfixturevalue(name)
    file_on(forge, recorder)
    plan(recorder, "a", STAMP)
    forge.page_size = 1
    for _ in range(2):
        forge.add("Made by another job", "", author=forge.login)
    with stand_in(name) as other:
        forge.intercept = lambda call, _: (307, {}, {"Location": other.root + call.path})
        assert "redirects are not followed" in deliver(recorder)[0]
        forge.intercept = link_elsewhere
        assert (push(recorder), len(forge.issues), other.calls) == ("DONE", 3, [])
    assert "2" in [call.query.get("page") for call in forge.calls]


def test_the_token_of_an_app_finds_its_own_issues(recorder, github):
    def as_an_app(call, serve):
        if call.path == "/api/graphql":
            assert "viewer" in call.body["query"]
            return 200, {"data": {"viewer": {"login": github.login}}}, {}
        return (
            (403, {"message": "Resource not accessible"}, {}) if call.path.endswith("/user") else serve(call)
        )

    github.login, github.intercept = "github-actions[bot]", as_an_app
    plan(recorder, "a", STAMP)
    for name in ("first", "knows nothing"):
        file_on(github, recorder, name=name)
        assert (push(recorder), states(github)) == ("DONE", [True])


@pytest.mark.parametrize(
    ("url", "api"),
    [
        ("https://github.com", "https://api.github.com"),
        ("https://acme.ghe.com", "https://api.acme.ghe.com"),
        ("https://git.example.com:8443/hub", "https://git.example.com:8443/hub/api/v3"),
    ],
)
def test_where_the_api_of_github_is(url, api):
    assert "".join(endpoint(url)) == api
