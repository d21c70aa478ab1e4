"""The label `owner`, from CODEOWNERS."""

import subprocess

import pytest

from tests.support.receivers import receiver
from tests.support.stacks import CLEAN, write
from tfwatch.plans.links import Forge
from tfwatch.watch.discovery.owners.dialects import guess_dialect, parse

FILE = "stacks/net/main.tf"
STACKS = {FILE: CLEAN, "stacks/app/main.tf": CLEAN}
TEAMS = "* @acme/platform\n/stacks/net/ @acme/network\n"
BY_TEAM = {"stacks/app": "@acme/platform", "stacks/net": "@acme/network"}


def owners(estate):
    return {each.name: each.labels.get("owner") for each in estate.workspaces}


def commit(folder, remote=None):
    commands = ["init -q", "add .", "-c user.name=ci-bot -c user.email=ci@example.com commit -qm Edit"]
    for command in commands + [f"remote add origin {remote}"] * bool(remote):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)


@pytest.mark.parametrize(
    ("pattern", "github", "gitlab"),
    [
        ("*", True, True),
        ("*.tf", True, True),
        ("*.TF", False, False),
        ("/stacks/", True, True),
        ("/stacks/net", True, False),
        ("/stacks/ne", False, False),
        ("net/", True, True),
        ("/net/", False, False),
        ("net/main.tf", False, True),
        ("/stacks/*", False, False),
        ("/stacks/*/", True, True),
        ("/stacks/net/*", True, True),
        ("/stacks/**/*.tf", True, True),
        ("/stacks/net/**/main.tf", True, True),
        ("**/net/", True, True),
        ("/stacks/n?t/", True, True),
        ("/stacks/[m-o]et/", False, True),
        ("/stacks/n.t/", False, False),
        (r"/stacks/net\ old/", False, False),
    ],
)
def test_a_glob_means_what_its_forge_takes_it_for(pattern, github, gitlab):
    matched = [bool(parse(f"{pattern} @a", forge).owner(FILE)) for forge in (Forge.GITHUB, Forge.GITLAB)]
    assert matched == [github, gitlab]


@pytest.mark.parametrize(
    ("forge", "text", "owner"),
    [
        (Forge.GITHUB, "/stacks/net/ @a\n*.tf @b", "@b"),
        (Forge.GITHUB, "* @a\n/stacks/net/", None),
        (Forge.GITHUB, "* @a\n/stacks/net/ # nobody, not even @b", None),
        (Forge.GITHUB, "*\t@infra-bot ops@example.com @acme/net @acme/sre", "@acme/net"),
        (Forge.GITHUB, "* ops@example.com @infra-bot", "ops@example.com"),
        (Forge.GITLAB, "[Net][2] @acme/net\n/stacks/net/\n[Security]\n*.tf @acme/sec", "@acme/net"),
        (Forge.GITLAB, "[A] @a\n/stacks/net/\n[B] @b\n/stacks/app/\n[a]\n* @c", "@c"),
        (Forge.GITLAB, "* @a\n^[Advice]\n/stacks/net/ @b", "@a"),
        (Forge.GITLAB, "!/stacks/net/\n* @a\n[B]\n* @b\n[C]\n!*.tf\n*.tf @c", "@b"),
        (Forge.GITLAB, "* @@maintainer", "@@maintainer"),
        (Forge.GITLAB, "[A] @a\n* # ask @b", "@b"),
        (Forge.GITEA, "stacks/net/.* @acme/net\n.* @acme/all", "@acme/net"),
        (Forge.GITEA, r".*\\.tf @a # not @acme/b", "@a"),
        (Forge.GITEA, "stacks @a\n!stacks/.* @b", None),
        (Forge.GITEA, "!docs/.* @a", "@a"),
        (Forge.GITEA, "(.*)*(.*)*(.*)*(.*)*! @a", None),
    ],
)
def test_one_owner_is_chosen(forge, text, owner):
    assert (parse(text, forge).owner(FILE), parse(text, forge).skipped) == (owner, [])


@pytest.mark.parametrize("forge", [Forge.GITHUB, Forge.GITLAB])
def test_any_name_is_text_in_a_glob(forge):
    name = "a b+(c)&é-{2}$~<d>"
    assert parse("/{}/ @a".format(name.replace(" ", r"\ ")), forge).owner(f"{name}/main.tf") == "@a"


@pytest.mark.parametrize(
    ("text", "forge"),
    [
        (TEAMS, Forge.GITHUB),
        ("/docs/index.* @a", Forge.GITHUB),
        ("^[Net] @a\n/stacks/", Forge.GITLAB),
        ("* @a\n!/docs/", Forge.GITLAB),
        ("stacks/.* @a\n!docs/.* @b", Forge.GITEA),
    ],
)
def test_the_text_tells_the_dialect_where_nothing_else_does(text, forge):
    assert guess_dialect(text) == forge


@pytest.mark.parametrize(
    "files",
    [
        {".github/CODEOWNERS": TEAMS, "CODEOWNERS": "* @other"},
        {"docs/CODEOWNERS": "\ufeff" + TEAMS.replace("\n", " \r\n\r\n")},
        {".gitlab/CODEOWNERS": "* @acme/platform\nnet/main.tf @acme/network"},
        {".gitea/CODEOWNERS": ".*/net/.* @acme/network\n.* @acme/platform"},
    ],
)
def test_the_file_is_found_in_each_place(search, files):
    estate = search(STACKS | files, owners=True)
    assert (owners(estate), estate.problems, estate.warnings) == (BY_TEAM, (), ())


def test_patterns_start_at_the_repository_and_its_host_chooses_the_file(top, estate_of):
    files = {"CODEOWNERS": "* @acme/platform\nnet/main.tf @acme/network", ".github/CODEOWNERS": "* @other"}
    commit(write(top, STACKS | files), "https://gitlab.example.com/acme/infra.git")
    estate = estate_of(discover=[{"path": top / "stacks", "prefix": "stacks/", "owners": True}])
    assert owners(estate) == BY_TEAM


def test_a_git_source_follows_its_file(top, estate_of):
    entry = {"git": {"url": str(top)}, "path": "stacks", "prefix": "stacks/", "owners": True}
    commit(write(top, STACKS | {".github/CODEOWNERS": TEAMS}))
    assert owners(estate_of(discover=[entry])) == BY_TEAM
    commit(write(top, {".github/CODEOWNERS": "/stacks/ @acme/sre"}))
    assert set(owners(estate_of(discover=[entry])).values()) == {"@acme/sre"}


def test_a_file_that_a_platform_team_owns_everywhere_does_not_take_the_stack(search):
    files = dict.fromkeys(["net/backend.tf", "net/vpc.tf", "dns/zone.tofu"], STACKS["stacks/net/main.tf"])
    rules = "/net @acme/network\n**/backend.tf @acme/platform\n*.tofu @acme/dns"
    estate = search(files | {".github/CODEOWNERS": rules}, owners=True)
    assert owners(estate) == {"net": "@acme/network", "dns": "@acme/dns"}


def test_an_explicit_label_wins_and_without_the_key_there_is_none(search):
    files = STACKS | {"CODEOWNERS": TEAMS}
    assert set(owners(search(files, owners=True, labels={"owner": "sre"})).values()) == {"sre"}
    assert set(owners(search(files)).values()) == {None}


def test_what_gets_no_owner_is_named(search):
    assert "no CODEOWNERS file was found" in search(STACKS, owners=True).warnings[0]
    estate = search({".github/CODEOWNERS": "/stacks/net/ @a\n/stacks/app/ acme"}, owners=True)
    assert estate.warnings == (
        "discover[0]: skipped .github/CODEOWNERS:2: not valid in the github dialect",
        "discover[0]: no `owner` label for stacks/app: no CODEOWNERS rule gives one",
    )


@pytest.mark.parametrize(
    ("content", "why"),
    [(TEAMS.encode("utf-16"), "not UTF-8"), (b"#" * 3_000_001, "3 MB")],
    ids=["utf16", "large"],
)
def test_a_file_that_cannot_be_read_costs_no_workspace(top, search, content, why):
    (top / "CODEOWNERS").write_bytes(content)
    estate = search(STACKS, owners=True)
    assert (len(estate.workspaces), why in estate.problems[0]) == (2, True)


def test_a_receiver_hears_only_of_its_teams_findings(cli):
    write(cli.folder / "infra", STACKS | {".github/CODEOWNERS": TEAMS})
    with receiver() as network, receiver() as platform:
        teams = {"network": network, "platform": platform}
        notify = [
            {"type": "webhook", "name": name, "url": each.url, "match": {"owner": f"@acme/{name}"}}
            for name, each in teams.items()
        ]
        every = {"verdicts": ["pending"]}
        cli.configure(
            discover=[{"path": "infra", "owners": True}],
            recurrence=2,
            notify=[each | every for each in notify],
        )
        cli("scan")
        cli("scan")
    heard = {name: b"".join(request.body for request in each.requests) for name, each in teams.items()}
    assert (b"stacks/net" in heard["network"], b"stacks/app" in heard["network"]) == (True, False)
    assert (b"stacks/net" in heard["platform"], b"stacks/app" in heard["platform"]) == (False, True)
