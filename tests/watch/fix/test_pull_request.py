"""A patch becomes a branch and a pull request. The patches are written out here, so nothing is planned."""

import pytest
from msgspec.structs import replace

from tests.cli.test_fix_pr import git, push
from tests.support.forges import BOT, PERSON
from tests.support.forges.pulls import GiteaPullRepository, pull_stand_in
from tests.support.stacks import write
from tests.support.tools import eventually
from tfwatch.alerts.forges.interface import MAX_BODY_LENGTH, MAX_TITLE_LENGTH
from tfwatch.config.errors import UserError
from tfwatch.config.forges import ForgeAccount
from tfwatch.config.home import Home
from tfwatch.diagnosis.model import Blame, Cause, Diagnosis, SourceLine, Verdict
from tfwatch.engine.git.clone import UserClone
from tfwatch.plans.patches import unified_diff
from tfwatch.watch.fix.pull_request import text
from tfwatch.watch.fix.pull_request.destination import Destination
from tfwatch.watch.fix.pull_request.proposal import proposal
from tfwatch.watch.fix.result import CheckedPatch, PatchReport, Untried, WorkspaceTrial

GROUP, BRANCH, VALUE = "9f2c41d0", "tfwatch/fix-9f2c41d0", "canary-value"
SOURCE = "locals {\n}\n"
HOSTILE = f"`x` @{PERSON} fixes #1\n/close"
REPORT = PatchReport(
    workspace="api",
    address="null_resource.build",
    group=GROUP,
    diagnosis=Diagnosis(
        action="replace",
        verdict=Verdict.PHANTOM,
        cause=Cause.EQUIVALENT_VALUE,
        summary=VALUE,
        evidence=(VALUE,),
        remedy=VALUE,
        blames=(Blame(("triggers", VALUE), VALUE, Verdict.PHANTOM),),
        trail=(SourceLine(file="a.tf", line=1, code=VALUE),),
    ),
    is_cure=True,
    summary="Rewrite it.",
    files=(),
    commit=None,
    trials=(WorkspaceTrial("api", ("replace null_resource.build",)),),
)
ON_GITEA = pytest.mark.parametrize("forge", ["gitea"], indirect=True)


@pytest.fixture(params=["gitea", "github", "gitlab"])
def forge(request, tmp_path, monkeypatch):
    if request.param == "gitea":
        yield GiteaPullRepository.on(request.getfixturevalue("gitea_server"))
        return
    with pull_stand_in(request.param) as forge:
        # The stand-ins do not speak git, so git is sent to a folder.
        forge.push_url = str(tmp_path / "forge.git")
        git(tmp_path, "init", "-q", "--bare", "-b", "main", forge.push_url)
        setting = {"COUNT": "1", "KEY_0": f"url.{forge.push_url}.insteadOf", "VALUE_0": f"{forge.url}.git"}
        for name, value in setting.items():
            monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
        yield forge


class Repository:
    def __init__(self, forge, folder):
        self.forge, self.clone, self.home, self.told = (
            forge,
            folder / "clone",
            Home(folder / "home"),
            [],
        )
        self.clone.mkdir()
        git(self.clone, "init", "-qb", "main")
        git(self.clone, "remote", "add", "origin", forge.push_url)
        push(self.clone, {"a.tf": SOURCE, "b é.tf": SOURCE})

    def patch(self, file="a.tf", line="x = 1", **fields):
        diff = unified_diff(
            file, SOURCE.encode(), f"locals {{\n{line}\n}}\n".encode(), "", lambda line: False
        )
        report = replace(REPORT, files=(file,), commit=git(self.clone, "rev-parse", "HEAD"), **fields)
        return CheckedPatch(diff, None, report)

    def proposal(self, ref="HEAD", **account):
        forges = [ForgeAccount(**self.forge.account | account)]
        return proposal(Destination(GROUP, f"{self.forge.url}.git", ref), forges, self.home)

    def submit(self, *args, ref="HEAD", **fields):
        with self.proposal(ref) as proposed:
            return proposed.submit(self.patch(*args, **fields), self.told.append)

    def refusal(self, **options):
        with pytest.raises(UserError) as refusal, self.proposal(**options) as proposed:
            proposed.check()
        return str(refusal.value)

    def tip(self, branch=BRANCH):
        git(self.clone, "fetch", "-q")
        return git(self.clone, "rev-parse", f"origin/{branch}")


@pytest.fixture
def repository(forge, tmp_path):
    repository = Repository(forge, tmp_path)
    if isinstance(forge, GiteaPullRepository):  # It takes note of a first push a little later.
        eventually(lambda: not forge.call("GET", "")["empty"])
    return repository


def test_a_second_call_changes_only_what_has_changed(forge, repository):
    with repository.proposal() as proposed:
        proposed.check()
    assert BRANCH not in git(repository.clone, "ls-remote", "origin")
    url, first = repository.submit(), repository.tip()
    assert (repository.submit(), repository.tip()) == (url, first)
    assert repository.told[-1] == "The pull request is up to date."

    assert repository.submit(line="x = 2", is_cure=False) == url
    (pull,) = forge.pulls
    assert (pull.author, pull.branch, pull.base, pull.title[:7]) == (BOT, BRANCH, "main", "Silence")
    assert "x = 2" in git(repository.clone, "show", repository.tip())
    assert VALUE not in f"{pull}{git(repository.clone, 'log', repository.tip())}"


def test_a_closed_pull_request_stays_closed_until_its_branch_is_deleted(forge, repository):
    repository.submit()
    forge.close(1)
    assert "closed without a merge" in repository.refusal()
    git(repository.clone, "push", "-q", "origin", f":{BRANCH}")
    repository.submit()
    assert [pull.state for pull in forge.pulls] == ["closed", "open"]
    assert any("so this is a new pull request" in line for line in repository.told)


@pytest.mark.parametrize("forge", ["github"], indirect=True)
@pytest.mark.parametrize("how", [["-m", "More"], ["--amend", "--no-edit"]])
def test_what_a_person_has_put_on_the_branch_is_never_overwritten(repository, how):
    repository.submit()
    with repository.proposal() as proposed:
        proposed.check()
        patch = repository.patch(line="x = 2")
        git(repository.clone, "checkout", "-q", repository.tip())
        write(repository.clone, {"b é.tf": "# Theirs\n"})
        git(repository.clone, "commit", "-qa", *how)
        git(repository.clone, "push", "-qf", "origin", f"HEAD:{BRANCH}")
        with pytest.raises(UserError, match="Someone has added to the branch"):
            proposed.submit(patch, print)
        with pytest.raises(UserError, match="has just changed"):
            proposed.clone.push(patch.report.commit, BRANCH, replacing=patch.report.commit)
    assert repository.tip() == git(repository.clone, "rev-parse", "HEAD")


@pytest.mark.parametrize("forge", ["gitlab"], indirect=True)
def test_a_pull_request_of_another_account_is_left_alone(forge, repository):
    forge.open_pull(BRANCH, body=text.marker(GROUP))
    assert "another account opened it" in repository.refusal()


@pytest.mark.parametrize("forge", ["github"], indirect=True)
def test_members_that_need_patches_in_different_files_share_the_branch(forge, repository):
    repository.submit("b é.tf", workspace="web")
    push(repository.clone, {"README.md": "Moved on"})
    repository.submit()
    assert git(repository.clone, "rev-list", "--count", f"main..{repository.tip()}") == "2"
    assert "null_resource.build in web`" in forge.pulls[0].body

    repository.submit("b é.tf", "x = 2", workspace="docs")
    assert [line.split()[-1] for line in repository.told if "Dropped" in line] == ["web"]
    assert git(repository.clone, "rev-list", "--count", f"main..{repository.tip()}") == "2"


@pytest.mark.parametrize("forge", ["gitlab"], indirect=True)
def test_each_watched_branch_gets_its_own_pull_request_and_a_tag_gets_none(forge, repository):
    git(repository.clone, "push", "-q", "origin", "HEAD:refs/heads/release/1", "HEAD:refs/tags/v1")
    repository.submit()
    repository.submit(ref="release/1")
    assert [pull.base for pull in forge.pulls] == ["main", "release/1"]
    assert repository.tip("main") == repository.tip("release/1") == git(repository.clone, "rev-parse", "HEAD")
    assert "has no branch v1" in repository.refusal(ref="v1")


@ON_GITEA
def test_users_text_mentions_nobody_and_closes_nothing_at_the_merge(forge, repository):
    forge.call("POST", "/issues", title="Stays open")
    trials, untried = (WorkspaceTrial(HOSTILE, (HOSTILE,), (HOSTILE,)),), (Untried(HOSTILE, HOSTILE),)
    names = dict.fromkeys(("workspace", "address", "summary"), HOSTILE)
    repository.submit(trials=trials, untried=untried, warnings=(HOSTILE,), **names)
    (pull,) = forge.pulls
    shown = forge.server.person.post("/markdown", json={"Text": pull.body, "Mode": "comment"}).text
    assert PERSON in shown
    assert "href" not in shown
    assert "#1" not in pull.title + pull.body
    assert "\n/" not in pull.body + git(repository.clone, "log", "--format=%B", repository.tip())
    forge.merge(pull.number, "squash", MergeMessageField=pull.body)
    eventually(lambda: "This cures" in forge.call("GET", "/branches/main")["commit"]["message"])
    assert forge.call("GET", "/issues/1")["state"] == "open"
    assert not forge.call("GET", "/issues/1/timeline")


@ON_GITEA
def test_a_token_that_may_not_write_is_found_out_at_the_check(forge, repository):
    reader = forge.server.new_token(BOT, "read:repository", "read:user")
    for token, said in (("wrong-token", "is wrong, or has expired"), (reader, "may not do that")):
        refusal = repository.refusal(token=token)
        assert said in refusal
        assert token not in refusal
    forge.call("PUT", f"/collaborators/{BOT}", permission="read")
    assert "may not push there" in repository.refusal()


def test_a_huge_report_fits():
    trials = tuple(WorkspaceTrial("é" * 500, ("x" * 500,) * 500) for _ in range(50))
    report = replace(REPORT, address="é" * 5000, trials=trials, untried=(Untried("web", "it failed"),))
    body = text.body(report, "0" * 40, [])
    assert len(text.title(report)) == MAX_TITLE_LENGTH
    assert len(body) <= MAX_BODY_LENGTH
    assert text.CUT_SHORT in body
    assert "`web`: `it failed`" in body


def test_a_clone_knows_the_branch_that_it_follows_and_the_source_that_it_has_not_pushed(tmp_path):
    git(tmp_path, "init", "-q", "--bare", "forge.git")
    top = write(
        tmp_path / "clone", {"a.tf": "", "b.tfvars": "", "policy.json": "", ".terraform.lock.hcl": ""}
    )
    git(top, "init", "-qb", "main")
    git(top, "remote", "add", "origin", "../forge.git")
    push(top, {})
    git(top, "checkout", "-qb", "mine", "--track", "origin/main")
    edits = ("b.tfvars", "policy.json", "new/c.tf", "own.tfvars", ".terraform/m/d.tf", ".terraform.lock.hcl")
    write(top, {"a.tf": ""} | dict.fromkeys(edits, "# Edited"))

    clone = UserClone(top, Home(tmp_path / "home"))
    assert (clone.url, clone.ref) == ("../forge.git", "refs/heads/main")
    assert clone.edits_since(clone.pushed_commit()) == ["b.tfvars", "new/c.tf"]
    assert "policy.json" in clone.edits_since(clone.pushed_commit(), ["policy.json"])


@pytest.mark.parametrize("forge", ["github"], indirect=True)
def test_a_push_that_the_forge_rejects_says_why_and_opens_nothing(forge, repository):
    git(forge.push_url, "config", "receive.maxInputSize", "1")
    with pytest.raises(UserError, match=r"(?s)Cannot push to .*exceeds maximum"):
        repository.submit()
    assert forge.pulls == []


@pytest.mark.parametrize("forge", ["gitlab"], indirect=True)
def test_a_call_after_the_forge_has_failed_opens_the_pull_request(forge, repository):
    forge.intercept = lambda call, serve: (502, {}, {}) if call.method == "POST" else serve(call)
    with pytest.raises(UserError, match="502"):
        repository.submit()
    pushed, forge.intercept = repository.tip(), lambda call, serve: serve(call)
    repository.submit()
    assert (len(forge.pulls), repository.tip()) == (1, pushed)
