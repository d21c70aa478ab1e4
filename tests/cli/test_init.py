from pathlib import Path

import pytest

from tests.engine.git.servers import TOKEN, Upstream, https_server, make_certificate
from tests.support.cli import Cli
from tests.support.stacks import CLEAN, write
from tfwatch.config.loader import load_config


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


def written(cli, name="tfwatch.yaml", **environ):
    return load_config(cli.folder / name, environ).settings


def test_the_config_lists_what_was_found_and_says_what_needs_a_look(cli):
    files = {
        "app/main.tf": CLEAN + 'variable "size" {}\n',
        "db/main.tofu": CLEAN + 'terraform {\n  backend "pg" {}\n}\n',
        "db/prod.tfvars": "",
        "db/prod.tfbackend": "",
        "examples/basic/main.tf": CLEAN,
    }
    write(cli.folder / "infra", files)

    done = cli("--config", "etc/watch.yaml", "init", "infra")

    app, db = written(cli, "etc/watch.yaml").workspaces
    assert (app.name, app.path) == ("app", cli.folder / "infra/app")
    assert (db.name, db.engine) == ("db:prod", "tofu")
    assert (db.var_files, db.backend_config) == ((Path("prod.tfvars"),), ("prod.tfbackend",))
    text = (cli.folder / "etc/watch.yaml").read_text()
    assert "# TODO: no value for size" in text
    assert "examples/basic: an example" in text
    assert "path: ../infra/app" in text
    assert "app: no value for size" in done.stderr
    assert "2 workspaces" in done.stdout


def test_the_commented_discover_entry_works_when_switched_on(cli):
    write(cli.folder, {"stacks/app/main.tf": CLEAN})
    cli("init", "stacks")
    head, start, tail = (cli.folder / "tfwatch.yaml").read_text().partition("# discover:")
    write(cli.folder, {"tfwatch.yaml": head + (start + tail).replace("# ", "")})
    assert written(cli, SLACK_WEBHOOK="https://example.com").discover[0].path == cli.folder / "stacks"


def test_odd_names_come_back_as_they_are(cli):
    names = [
        "${HOME}",
        "$${A}",
        "${A:-${B}}",
        "${1}",
        "a: b #c",
        "null",
        "1.10",
        "~",
        "*x",
        "-",
        "größe 🚀",
        "\"'\\",
    ]
    write(cli.folder, {f"{name}/main.tf": CLEAN for name in [*names, "new\nline", "examples/new\nline"]})

    done = cli("init")

    assert {each.name: each.path for each in written(cli).workspaces} == {n: cli.folder / n for n in names}
    assert "cannot name a workspace after 'new\\nline'" in done.stderr


def test_a_config_is_replaced_only_with_force_and_only_by_one_that_lists_something(cli):
    write(cli.folder, {"tfwatch.yaml": "not: [valid", "app/main.tf": CLEAN, "empty/README": ""})

    assert "--force" in cli("init", code=1).stderr
    assert "found no root module" in cli("init", "empty", "--force", code=1).stderr
    assert "no folder at absent" in cli("init", "absent", "--force", code=1).stderr
    assert (cli.folder / "tfwatch.yaml").read_text() == "not: [valid"

    cli("init", "--force")
    assert [each.name for each in written(cli).workspaces] == ["app"]


def test_a_private_repository_is_searched_and_its_token_is_not_written(cli):
    upstream = Upstream(cli.folder / "served/infra")
    upstream.commit({"a/main.tf": CLEAN, "b/main.tf": CLEAN})
    upstream.git("tag", "1.10")
    upstream.commit({"later/main.tf": CLEAN})
    certificate = make_certificate(cli.folder)
    cli.env = {"GIT_SSL_CAINFO": str(certificate), "no_proxy": "127.0.0.1", "GIT_TOKEN": TOKEN}

    with https_server(upstream.path.parent, certificate) as server:
        url = f"{server.url}/infra"
        assert "credentials" in cli("init", url, code=1).stderr
        assert TOKEN not in cli("init", url, "--token-env", TOKEN, code=1).stderr
        for source in ([url, "--token-env", "GIT_TOKEN"], [url.replace("//", f"//me:{TOKEN}@")]):
            done = cli("init", *source, "--ref", "1.10", "--force")

            assert TOKEN not in done.stdout + done.stderr + (cli.folder / "tfwatch.yaml").read_text()
            a, b = written(cli, GIT_TOKEN=TOKEN).workspaces
            assert (a.path, b.path, a.git) == (Path("a"), Path("b"), b.git)
            assert (a.git.url, a.git.ref, a.git.token.get_secret_value()) == (url, "1.10", TOKEN)
