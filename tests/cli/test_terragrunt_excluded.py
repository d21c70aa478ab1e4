from tests.support.stacks import PHANTOM, write
from tests.support.units import Live

EXCLUDE = 'exclude {\n  if      = true\n  no_run  = true\n  actions = ["all"]\n}\n'
IGNORE = 'errors {\n  ignore "all" {\n    ignorable_errors = [".*"]\n  }\n}\n'


def test_an_excluded_unit_is_skipped_and_keeps_its_findings(cli):
    live = Live(cli, {"app/terragrunt.hcl": "", "app/main.tf": PHANTOM}).apply("app")
    cli.configure(discover=[{"path": live.path}])
    [before] = cli.json("scan")["findings"]
    write(live.path, {"app/terragrunt.hcl": EXCLUDE})

    done = cli("scan")

    assert "app: skipped" in done.stderr
    assert "1 workspace skipped" in done.stdout
    assert "clean" not in done.stdout
    status = cli.json("status")
    [workspace] = status["workspaces"]
    assert (workspace["result"], workspace["skipped"], workspace["error"]) == (None, True, None)
    runs = cli.json("runs")["runs"]
    assert [(each["result"], each["skipped"]) for each in runs] == [("failed", True), ("changes", False)]
    assert "skipped" in cli("runs").stdout
    assert [(each["id"], each["streak"]) for each in status["findings"]] == [(before["id"], 1)]
    assert cli.json("check", live.path / "app")["skipped"]
    branch = cli.json("check", live.path, "--changed", "--base", "main")
    assert [each["result"] for each in branch["workspaces"]] == ["skipped"]


def test_an_error_that_terragrunt_ignores_is_no_exclusion(cli):
    live = Live(cli, {"app/terragrunt.hcl": IGNORE, "app/main.tf": "resource {"})
    assert cli.json("scan", live.path / "app", code=1)["workspaces"][0]["result"] == "failed"


def test_doctor_accepts_a_terragrunt_that_gives_no_version_number(cli):
    live = Live(cli, {"app/terragrunt.hcl": "", "app/main.tf": PHANTOM})
    program = write(cli.folder, {"terragrunt": "#!/bin/sh\necho terragrunt version latest\n"}) / "terragrunt"
    program.chmod(0o700)
    cli.configure(workspaces=[{"name": "app", "path": live.path / "app", "engine": program}])
    assert "terragrunt version latest at" in cli("doctor").stdout
