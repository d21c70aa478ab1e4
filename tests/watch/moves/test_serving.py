"""A move that is pushed while a daemon runs."""

import pytest

from tests.support.cli import Cli
from tests.support.stacks import PHANTOM
from tests.support.tools import eventually


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_worker_follows_a_move_and_a_rename_comes_through_the_server(monorepo, cli):
    monorepo.add("old", PHANTOM)
    search = {"git": {"url": str(monorepo.repository.path)}, "path": "stacks", "schedule": "3s"}
    monorepo.configure(discover=[search], workers=True)
    cli.env["TFWATCH_KEY"] = "k" * 32
    worker = Cli(cli.folder, cli.env | {"TFWATCH_HOME": str(cli.folder / "worker")})

    with cli.start("serve") as serve, worker.start("worker"):
        monorepo.hook.wait_for(1)
        ((finding, _),) = monorepo.findings().values()
        monorepo.move(("old", "new"))
        eventually(lambda: list(monorepo.runs()) == ["new"], timeout=120)

        said = cli("--server", serve.url, "rename", "new", "newer").stdout
        assert said.startswith("Renamed new to newer, with ")
        planned = monorepo.runs()["newer"]
        eventually(lambda: monorepo.runs()["newer"] > planned + 1, timeout=120)

    assert monorepo.findings() == {("newer", "terraform_data.stamp"): (finding, "phantom")}
    assert (list(monorepo.runs()), monorepo.news()) == (["newer"], [("new", "old")])
