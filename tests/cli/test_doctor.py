import pytest

from tests.support.plans import STAMP
from tests.support.receivers import receiver
from tests.support.stacks import CLEAN, write
from tests.support.tools import free_port, tool
from tfwatch.storage import outbox


def checks(cli, *options, code=0):
    checkup = cli.json("doctor", *options, code=code)
    assert checkup["ok"] == (code == 0)
    assert all(check["remedy"] for check in checkup["checks"] if check["status"] != "ok")
    return checkup["checks"]


def having(status, found):
    return [f"{check['name']}: {check['detail']}" for check in found if check["status"] == status]


def test_a_sound_setup_names_each_engine_once(cli):
    write(cli.folder, {"a/main.tf": CLEAN, "b/main.tf": CLEAN, "c/main.tf": CLEAN})
    tofu = {"name": "c", "path": "c", "engine": tool("tofu")}
    cli.configure(workspaces=[{"name": "a", "path": "a"}, {"name": "b", "path": "b"}, tofu])
    printed = cli("doctor").stdout
    assert (printed.count("Terraform v"), printed.count("OpenTofu v")) == (1, 1)
    assert "3 workspaces to plan" in printed
    assert printed.endswith("No faults.\n")


def test_a_broken_config_is_a_fault_with_all_its_problems(cli):
    cli.configure(concurency=2, notify=[{"type": "slack", "url": "hooks.example.com/s3cr3t"}])
    (fault,) = having("fault", checks(cli, code=1))
    assert "did you mean concurrency?" in fault
    assert "notify[0].url" in fault
    assert "s3cr3t" not in fault


def test_every_fault_is_reported_in_one_go(cli):
    write(cli.folder, {"a/main.tf": CLEAN, "empty/README": ""})
    cli.configure(
        database=f"postgresql://tfwatch:hunter2@127.0.0.1:{free_port()}/tfwatch",
        workspaces=[
            {"name": "a", "path": "a", "engine": "no-such-engine"},
            {"name": "b", "path": "a", "engine": "true"},
        ],
        discover=[{"git": {"url": str(cli.folder / "no-repository")}}],
        notify=[{"type": "apprise", "urls": "nonsense://hunter2"}],
    )
    found = checks(cli, code=1)
    faults = having("fault", found)
    assert [fault.split(":")[0] for fault in faults] == [
        "workspaces",
        "engine",
        "engine",
        "receiver",
        "database",
    ]
    assert faults[1] == "engine: Cannot find no-such-engine"
    assert any(check.startswith("git: git version") for check in having("ok", found))
    assert "hunter2" not in str(found)


def test_an_unusable_home_is_a_fault(cli):
    cli.home.write_text("a file")
    (fault,) = having("fault", checks(cli, code=1))
    assert fault.startswith(f"home: Cannot create {cli.home}")


@pytest.mark.parametrize(("key", "status", "code"), [("k" * 32, "warning", 0), ("short", "fault", 1)])
def test_a_wrong_key_is_noticed(cli, recorder, key, status, code):
    recorder.plan()
    cli.env["TFWATCH_KEY"] = key
    assert [check["status"] for check in checks(cli, code=code) if check["name"] == "key"] == [status]


def test_notify_sends_a_test_to_each_receiver_and_only_then(cli):
    with receiver() as good, receiver() as bad:
        bad.status = 403
        cli.configure(
            notify=[
                {"type": "webhook", "url": good.url},
                {"type": "slack", "url": good.url},
                {"type": "alertmanager", "urls": good.url},
                {"type": "slack", "url": bad.url, "name": "revoked"},
            ]
        )
        checks(cli)
        assert good.requests == []
        faults = having("fault", checks(cli, "--notify", code=1))
    assert faults == ["receiver: revoked: it answered 403 Forbidden"]
    webhook, slack, (alert,) = good.messages
    assert webhook["event"] == "test"
    assert "tfwatch doctor" in slack["text"]
    assert alert["labels"]["alertname"] == "TfwatchTest"


def test_stranded_and_refused_messages_are_listed_and_can_be_queued_again(cli, recorder):
    hooks = [{"type": "webhook", "url": "http://127.0.0.1/never-called", "name": name} for name in "abc"]
    recorder.configure(notify=hooks)
    recorder.plan(STAMP)
    with recorder.database.writing() as session:
        outbox.count_refusal(session, outbox.first_waiting(session, "b").id, set_aside=True)
    cli.configure(notify=hooks[:2])
    found = [check for check in checks(cli, code=1) if check["name"] == "outbox"]
    assert having("fault", found)[0].startswith("outbox: a: 1 message waiting")
    gone, refused = having("warning", found)
    assert gone.endswith("it is not in the config")
    assert refused == "outbox: b: 1 message refused, and set aside"
    assert "b: 1 message waiting" in cli("doctor", "--resend", code=1).stdout


def test_a_list_that_misses_environments_is_a_short_warning(cli):
    code = 'terraform {\n  backend "s3" {}\n}\noutput "name" { value = terraform.workspace }\n'
    write(cli.folder, {f"s{n}/main.tf": code for n in range(9)} | {"s0/prod.acme.backend": ""})
    cli.configure(discover=[{"include": "s*"}])
    assert having("warning", checks(cli)) == [
        "unwatched: no workspace uses 1 backend file: s0/prod.acme.backend",
        "unwatched: only the default is planned of 9 root modules whose code uses Terraform workspaces: "
        "s0, s1, s2 and 6 more",
    ]
