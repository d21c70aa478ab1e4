"""The clients' pull requests and comments, on a real Gitea and on the stand-ins."""

import pytest

from tests.support.forges import BOT, PERSON
from tests.support.forges.pulls import GiteaPullRepository, pull_stand_in
from tfwatch.alerts.forges.pulls import connect_pulls
from tfwatch.alerts.forges.remotes import find_repository
from tfwatch.alerts.sending import Deadline, UndeliveredError
from tfwatch.config.forges import ForgeAccount

MARKER = "<!-- tfwatch check -->"
ON_STAND_INS = pytest.mark.parametrize("forge", ["github", "gitlab"], indirect=True)


@pytest.fixture(params=["gitea", "github", "gitlab"])
def forge(request):
    if request.param == "gitea":
        yield GiteaPullRepository.on(request.getfixturevalue("gitea_server"))
    else:
        with pull_stand_in(request.param) as forge:
            forge.page_size = 2
            yield forge


@pytest.fixture
def pulls(forge):
    with connect_pulls(ForgeAccount(**forge.account), forge.url, Deadline(300)) as pulls:
        yield pulls


def test_a_pull_request_is_found_by_its_branch_until_it_is_closed(forge, pulls):
    forge.close(forge.open_pull("tfwatch/one"))
    forge.open_pull("tfwatch/one-more")
    pulls.check_writing()

    made = pulls.create("tfwatch/one", "main", "Título", "first")
    edited = pulls.edit(made.number, "Title", "second")

    assert (edited.author, edited.title, edited.body, edited.base) == (BOT, "Title", "second", "main")
    assert edited.url.startswith(forge.url)
    assert (pulls.open_from("tfwatch/one"), pulls.closed_from("tfwatch/one", BOT)) == ([edited], [])
    forge.close(made.number)
    assert (pulls.open_from("tfwatch/one"), pulls.closed_from("tfwatch/one", BOT)) == ([], [edited])


def test_a_comment_is_known_by_its_marker_and_its_author(forge, pulls):
    number = forge.open_pull("feature")
    forge.comment(number, f"{MARKER} copied")
    pulls.add_comment(number, f"It quotes {MARKER}")
    assert pulls.own_comment(number, MARKER) is None

    pulls.add_comment(number, f"{MARKER} first")
    pulls.edit_comment(number, pulls.own_comment(number, MARKER).id, f"{MARKER} second")

    expected = [(PERSON, f"{MARKER} copied"), (BOT, f"It quotes {MARKER}"), (BOT, f"{MARKER} second")]
    assert [(each.author, each.body) for each in pulls.comments(number)] == expected


@ON_STAND_INS
def test_a_branch_of_a_fork_is_another_branch(forge, pulls):
    forge.open_pull("tfwatch/one", is_fork=True)
    assert pulls.open_from("tfwatch/one") == []


@ON_STAND_INS
def test_a_list_without_an_end_is_given_up(forge, pulls):
    forge.intercept = lambda call, serve: (200, [], forge.next_page(2))
    with pytest.raises(UndeliveredError, match="past 100 pages"):
        pulls.comments(1)


FORGES = [
    ForgeAccount(type="github", url="https://github.com", token="t"),
    ForgeAccount(type="gitlab", url="https://example.com:8443/gitlab", token="t"),
]


@pytest.mark.parametrize(
    ("remote", "page"),
    [
        ("git@github.com:acme/infra.git", "https://github.com/acme/infra"),
        ("ssh://git@ssh.github.com:443/acme/infra", "https://github.com/acme/infra"),
        ("git::https://me:p@ss/word@GitHub.com:443/acme/infra.git/", "https://github.com/acme/infra"),
        ("ssh://git@example.com:2222/a/b/c.git", "https://example.com:8443/gitlab/a/b/c"),
        ("https://example.com:8443/gitlab/a/b.git?private_token=x", "https://example.com:8443/gitlab/a/b"),
    ],
)
def test_a_remote_leads_to_its_forge(remote, page):
    account, found = find_repository(remote, FORGES)
    assert found == page
    assert account.holds(page)


@pytest.mark.parametrize(
    "remote",
    [
        "https://me:hunter2@github.com.example.com/acme/infra",
        "http://github.com/acme/infra",
        "https://example.com/gitlab/a/b",
        "git@github.com:acme/../infra",
        "/srv/infra.git",
        "file:///srv/infra.git",
    ],
)
def test_any_other_remote_gets_no_account(remote):
    with pytest.raises(ValueError, match=r"forge|own page") as refusal:
        find_repository(remote, FORGES)
    assert "hunter2" not in str(refusal.value)
