import os

import pytest

from tests.engine.git.servers import Upstream, make_key, ssh_server
from tests.support.tools import tool
from tfwatch.engine.failures import FailureKind, RunFailed


@pytest.fixture
def sshd():
    with ssh_server() as server:
        yield server


@pytest.fixture
def upstream(sshd):
    upstream = Upstream(sshd.root / "infra")
    upstream.commit({"app/main.tf": ""})
    return upstream


@pytest.fixture
def options(sshd, upstream, monkeypatch):
    monkeypatch.setenv("GIT_SSH_COMMAND", f"{tool('openssh', 'ssh')} -F {os.devnull}")
    return {"url": f"{sshd.url}{upstream.path}", "ssh_key": sshd.key, "known_hosts": sshd.known_hosts}


def advice_for(visit, options):
    with pytest.raises(RunFailed) as error:
        visit(**options)
    assert (error.value.failure.kind, error.value.failure.transient) == (FailureKind.CREDENTIALS, False)
    return error.value.failure.advice


def test_a_repository_and_its_submodule_are_fetched_with_one_key(upstream, visit, options):
    library = Upstream(upstream.path.parent / "library")
    library.commit({"main.tf": "shared"})
    upstream.add_submodule(library, "lib", "../library")
    assert (visit("lib", **options).directory / "main.tf").read_text() == "shared"


def test_an_unknown_host_fails_the_run_and_is_not_learnt(visit, options, tmp_path):
    empty = tmp_path / "empty"
    empty.touch()
    assert "ssh-keyscan" in advice_for(visit, options | {"known_hosts": empty})
    assert empty.read_text() == ""


def test_the_users_own_ssh_is_used_and_cannot_ask_about_a_host(visit, options, monkeypatch):
    own = f"{os.environ['GIT_SSH_COMMAND']} -o UserKnownHostsFile={os.devnull}"
    monkeypatch.setenv("GIT_SSH_COMMAND", own)
    assert "ssh-keyscan" in advice_for(visit, {"url": options["url"]})


def test_a_key_with_a_passphrase_fails_the_run_without_a_prompt(sshd, visit, options, tmp_path):
    key = make_key(tmp_path / "locked", passphrase="open sesame")
    with sshd.authorized_keys.open("a") as allowed:
        allowed.write(key.with_suffix(".pub").read_text())
    assert "without a passphrase" in advice_for(visit, options | {"ssh_key": key})


@pytest.mark.parametrize(
    ("mode", "ending", "advice"), [(0o644, "\n", "chmod 600"), (0o600, "\r\n", "line endings")]
)
def test_a_key_that_ssh_will_not_load_is_named_as_the_cause(
    sshd, visit, options, tmp_path, mode, ending, advice
):
    key = tmp_path / "key"
    key.write_text(sshd.key.read_text(), newline=ending)
    key.chmod(mode)
    assert advice in advice_for(visit, options | {"ssh_key": key})
