import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from tests.engine.git.servers import TOKEN, Upstream, https_server, make_certificate
from tests.support.stacks import CLEAN, Stack
from tests.support.tools import free_port
from tfwatch.config.home import slug
from tfwatch.config.workspaces import Git
from tfwatch.engine.failures import FailureKind, RunFailed
from tfwatch.engine.git.remote import Remote


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture
def server(upstream, certificate, monkeypatch):
    monkeypatch.setenv("GIT_SSL_CAINFO", str(certificate))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with https_server(upstream.path.parent, certificate) as server:
        yield server


@pytest.fixture
def library(upstream):
    library = Upstream(upstream.path.parent / "library")
    library.commit({"main.tf": CLEAN})
    return library


def failure_of(visit, **git):
    with pytest.raises(RunFailed) as error:
        visit(**git)
    assert TOKEN not in f"{error.value} {error.value.detail}"
    return error.value.failure


@pytest.mark.parametrize(
    ("login", "query", "token"),
    [
        ("", "", TOKEN),
        ("", "", f"{TOKEN}\n"),
        (f"me:{TOKEN}@", "", None),
        (f"{TOKEN}@", "", None),
        ("", f"?private_token={TOKEN}", None),
    ],
)
def test_the_token_reaches_neither_arguments_nor_the_disk(
    server, visit, home, tmp_path, monkeypatch, login, query, token
):
    monkeypatch.setenv("GIT_TRACE", str(home.folder() / "every command"))
    tree = visit(url=server.url.replace("//", f"//{login}") + f"/infra{query}", token=token)

    assert tree.commit.subject == "Start"
    assert "remote-https" in (home.root / "every command").read_text()
    assert [
        file for file in home.root.rglob("*") if file.is_file() and TOKEN.encode() in file.read_bytes()
    ] == []
    assert TOKEN not in repr(tree) + repr([*home.root.rglob("*")])


def test_a_checkout_that_was_named_after_a_token_is_swept_away(server, visit, checkouts, home):
    url = f"{server.url}/infra?private_token={TOKEN}"
    old = home.folder("git", slug(url))
    for kind in ("use", "write"):
        (home.folder("locks") / slug(f"git {kind} {old.name}")).touch()
    directory = visit(url=url).directory
    checkouts.sweep([Git(url=url)])
    assert list(home.root.rglob(f"*{old.name[-20:]}*")) == []
    assert (old.exists(), directory.exists()) == (False, True)


def test_a_subject_is_read_without_credentials(upstream, visit):
    upstream.commit({}, f"Merge https://me:{TOKEN}@example.com/a and https://example.com/b?token={TOKEN}")
    assert visit().commit.subject == "Merge https://example.com/a and https://example.com/b"


def test_other_parameters_still_tell_repositories_apart():
    remote = Remote.of(Git(url="https://example.com/git?project_key=a&access_token=t&p=b"))
    assert (remote.url, remote.token) == ("https://example.com/git?project_key=a&p=b", "t")


def test_the_users_own_git_settings_apply_but_their_helper_does_not_save_the_token(
    server, visit, tmp_path, certificate, monkeypatch
):
    (tmp_path / "gitconfig").write_text(f"[credential]\nhelper = store --file {tmp_path}/saved\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.delenv("GIT_SSL_CAINFO")
    for name, value in {"COUNT": "1", "KEY_0": "http.sslCAInfo", "VALUE_0": str(certificate)}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)

    visit(url=f"{server.url}/infra", token=TOKEN)

    assert not (tmp_path / "saved").exists()


def test_one_fetch_serves_every_workspace_and_ref_of_a_repository(server, visit):
    options = {"url": f"{server.url}/infra", "token": TOKEN}
    began = datetime.now(UTC)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda ref: visit(ref=ref, since=began, **options), ["main", "HEAD"] * 3))
    assert server.fetches == 1

    visit(**options)
    assert server.fetches == 2


def test_an_outage_fails_every_run_with_one_attempt_and_never_plans_old_code(server, visit):
    options = {"url": f"{server.url}/infra", "token": TOKEN}
    visit(**options)
    server.outage, server.logins, began = True, [], datetime.now(UTC)

    failures = {failure_of(visit, since=began, **options) for _ in range(3)}

    assert [(failure.kind, failure.transient) for failure in failures] == [(FailureKind.SOURCE, True)]
    assert len(server.logins) == 1
    server.outage = False
    assert visit(**options).commit.subject == "Start"


def test_failed_fetches_say_what_to_mend(server, visit, monkeypatch):
    url = f"{server.url}/infra"
    for token in (None, "expired"):
        refused = failure_of(visit, url=url, token=token)
        assert (refused.kind, refused.transient) == (FailureKind.CREDENTIALS, False)
        assert "`token`" in refused.advice

    absent = failure_of(visit, url=f"{server.url}/absent", token=TOKEN)
    assert absent.message == f"Cannot fetch {server.url}/absent: there is no such repository"
    assert failure_of(visit, url=f"https://me:{TOKEN}@127.0.0.1:{free_port()}/infra").transient

    monkeypatch.delenv("GIT_SSL_CAINFO")
    assert "GIT_SSL_CAINFO" in failure_of(visit, url=url, token=TOKEN).advice


@pytest.mark.parametrize("address", ["../library", "git@127.0.0.1:library"])
def test_submodules_use_the_token_and_follow_their_parent(server, upstream, library, visit, address):
    options = {"path": "lib", "url": f"{server.url}/infra", "token": TOKEN}
    upstream.add_submodule(library, "lib", address)
    directory = visit(**options).directory
    written = (directory / "main.tf").stat().st_mtime_ns
    (directory / "code.zip").touch()
    assert not (visit(**options).directory / "code.zip").exists()

    library.commit({"more.tf": ""})
    upstream.git("-C", "lib", "pull")
    upstream.commit({})

    assert (visit(**options).directory / "more.tf").exists()
    assert (directory / "main.tf").stat().st_mtime_ns == written


def test_half_a_submodule_is_cloned_again(server, upstream, library, visit, home):
    options = {"path": "lib", "url": f"{server.url}/infra", "token": TOKEN}
    upstream.add_submodule(library, "lib", "../library")
    visit(**options)
    shutil.rmtree(next(home.root.glob("git/*/mirror/worktrees/*/modules/lib/objects")))
    upstream.commit({})
    assert (visit(**options).directory / "main.tf").read_text() == CLEAN


def test_the_token_is_not_offered_to_another_server(server, upstream, library, visit, certificate):
    with https_server(library.path.parent, certificate) as other:
        upstream.add_submodule(library, "lib", f"{other.url}/library")
        failure = failure_of(visit, url=f"{server.url}/infra", token=TOKEN)
    assert set(other.logins) == {""}
    assert failure.message.startswith("Cannot fetch a submodule of")


def test_the_engine_fetches_private_modules_with_the_same_token(server, library, visit, tmp_path):
    stack = Stack(tmp_path / "stack", env=dict(visit(url=f"{server.url}/infra", token=TOKEN).env))
    stack.write(f'module "m" {{ source = "git::{server.url}/library" }}').run("get")

    assert (stack.path / ".terraform/modules/m/main.tf").read_text() == CLEAN
    assert TOKEN not in (stack.path / ".terraform/modules/m/.git/config").read_text()


@pytest.mark.parametrize(
    ("url", "clean", "username", "token"),
    [
        ("https://example.com:8443/a@b/c.git", "https://example.com:8443/a@b/c.git", "", ""),
        ("https://me:p%40ss@example.com/c", "https://example.com/c", "me", "p@ss"),
        ("HTTPS://me:a/b@c#d@example.com/c", "https://example.com/c", "me", "a/b@c#d"),
        ("git::https://:pass@example.com/c", "https://example.com/c", "x-access-token", "pass"),
        ("ssh://git:pass@example.com:22/c", "ssh://git@example.com:22/c", "", ""),
        ("https://example.com/c?Api-Key=a%2Fb&sig=d", "https://example.com/c", "x-access-token", "a/b"),
        ("https://me:a?b@example.com/c", "https://example.com/c", "me", "a?b"),
        ("git@example.com:c.git?sshkey=abc", "git@example.com:c.git", "", ""),
        ("git@example.com:c.git", "git@example.com:c.git", "", ""),
    ],
)
def test_credentials_are_taken_out_of_a_url(url, clean, username, token):
    remote = Remote.of(Git(url=url))
    assert (remote.url, remote.username, remote.token, remote.name) == (clean, username, token, "c")


def test_a_token_with_the_shells_characters_arrives_unchanged():
    token = "a b'c\"d$HOME\\n%s"
    env = Remote.of(Git(url="https://example.com/c", token=token)).environment({})
    answer = subprocess.check_output(
        ["git", "credential", "fill"], input="url=https://example.com/d\n", env=os.environ | env, text=True
    )
    assert f"password={token}\n" in answer
