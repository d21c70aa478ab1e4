"""`check --changed`, in a monorepo, with a real engine."""

import shutil
from dataclasses import replace

import pytest

from tests.cli.test_check import git
from tests.support.stacks import CLEAN, PHANTOM, Stack, write
from tests.support.tools import tool

CHANGED = ("check", "--changed", "--base", "main")
SWITCHED = 'variable "on" {}\n' + PHANTOM.replace("timestamp()", 'var.on == "yes" ? timestamp() : "x"')


def call(source):
    return f'module "m" {{\n  source = "{source}"\n}}\n'


def commit(folder, files):
    write(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "-m", "Edit")


def start(cli, files):
    """A repository whose main branch has these files, on a branch of it."""
    folder = cli.folder / "infra"
    folder.mkdir()
    git(folder, "init", "-b", "main")
    commit(folder, {".gitignore": "*.tfstate*\n.terraform\n", **files})
    git(folder, "switch", "-c", "topic")
    return replace(cli, folder=folder, env={"TFWATCH_HOME": str(cli.home)})


@pytest.fixture
def repo(cli):
    shared = call("../../modules/shared")
    return start(
        cli,
        {
            "modules/shared/main.tf": CLEAN,
            "stacks/a/main.tf": shared,
            "stacks/b é/main.tf": shared,
            "stacks/old/main.tf": PHANTOM,
        },
    )


def results(answer):
    return {each["name"]: each["result"] for each in answer["workspaces"]}


def test_one_edit_of_a_shared_module_is_one_entry_in_every_format(cli, repo):
    commit(repo.folder, {"modules/shared/main.tf": CLEAN + PHANTOM})
    answer = repo.json(*CHANGED, code=3)
    assert results(answer) == {"stacks/a": "failed", "stacks/b é": "failed"}
    assert [group["workspaces"] for group in answer["groups"] if group["fails"]] == [list(results(answer))]
    for style in ("terminal", "markdown", "github"):
        said = repo(*CHANGED, "--format", style, code=3).stdout
        assert said.count("In 2 workspaces: stacks/a, stacks/b é.") == said.count("Fix:") == 1
        assert "Failed on 2 new findings in 2 workspaces." in said
    assert said.startswith("::error file=modules/shared/main.tf,line=3,")
    assert git(repo.folder, "status", "--short", "--ignored") == ""
    assert not cli.home.exists()


def test_what_main_has_done_since_is_not_the_branchs(repo):
    git(repo.folder, "switch", "main")
    commit(repo.folder, {"stacks/old/main.tf": CLEAN, "stacks/a/more.tf": PHANTOM})
    git(repo.folder, "switch", "topic")
    commit(repo.folder, {"README.md": "Words", "stacks/a/README.md": "Words"})
    assert "Passed: the branch affects no workspace." in repo(*CHANGED).stdout

    write(repo.folder, {"stacks/old/uncommitted.tf": CLEAN, "modules/unused/main.tf": PHANTOM})
    answer = repo.json(*CHANGED)
    assert results(answer) == {"stacks/old": "passed"}
    assert answer["warnings"] == [
        "No workspace uses modules/unused/main.tf, so no plan has checked the edit."
    ]


def test_a_failed_plan_hides_nothing_and_root_modules_may_come_and_go(repo):
    shutil.rmtree(repo.folder / "stacks/old")
    commit(repo.folder, {"stacks/a/bad.tf": "locals { a = var.nope }", "stacks/new/main.tf": PHANTOM})
    done = repo(*CHANGED, "--verbose", code=1)
    assert "Could not tell: 1 workspace could not be checked. Also failed on 1 new finding" in done.stdout
    assert "removed: stacks/old" in done.stdout
    assert 'variable "nope" {}' in done.stderr.replace("\n", " ")
    assert results(repo.json(*CHANGED, "-w", "*/new", code=3)) == {"stacks/new": "failed"}
    assert results(repo.json(*CHANGED, "stacks/old")) == {"stacks/old": "removed"}


def test_a_config_of_this_repository_is_planned_from_the_checkout_and_its_edits_count(cli):
    def config(on):
        return f"""
        workspaces:
          - name: prod
            git: &infra {{url: "https://example.com/acme/infra.git"}}
            path: app
            vars: {{"on": "{on}"}}
          - {{name: stale, git: *infra, path: long-gone}}
          - {{name: dev, git: *infra, path: app, var_files: [dev.tfvars]}}
          - {{name: elsewhere, git: {{url: "https://example.com/acme/other.git"}}, path: app}}
        workers: true
        database: "${{UNSET_IN_CI}}"
        discover: [{{git: *infra, path: more}}]
        notify: [{{type: slack, url: "${{UNSET_IN_CI}}"}}]
        """

    files = {"app/main.tf": SWITCHED, "app/dev.tfvars": 'on = "no"', "more/db/main.tf": CLEAN}
    repo = start(cli, {"tfwatch.yaml": config("no"), **files})
    assert "is in the repository" in repo(*CHANGED, code=1).stderr
    git(repo.folder, "remote", "add", "origin", "git@example.com:acme/infra.git")
    commit(repo.folder, {"tfwatch.yaml": config("yes"), "more/db/main.tf": CLEAN + "\n"})
    assert results(repo.json(*CHANGED, code=3)) == {"db": "passed", "prod": "failed"}
    assert repo.json("check", "-w", "db", "--base", "main")["directory"] == "more/db"


def test_the_baseline_has_its_own_copy_of_a_var_file_that_is_named_in_full(cli):
    repo = start(cli, {"app/main.tf": SWITCHED, "values/app.tfvars": 'on = "no"'})
    commit(repo.folder, {"values/app.tfvars": 'on = "yes"'})
    answer = repo.json(*CHANGED, "--var-file", repo.folder / "values/app.tfvars", code=3)
    assert results(answer) == {"app": "failed"}


def test_a_phantom_in_a_download_is_annotated_where_its_version_changed(cli):
    module = cli.folder / "module"
    module.mkdir()
    git(module, "init")
    for tag, code in (("v1.0.0", CLEAN), ("v2.0.0", CLEAN + PHANTOM)):
        commit(module, {"main.tf": code})
        git(module, "tag", tag)
    source = f"git::file://{module}?ref="
    repo = start(cli, {"app/main.tf": call("../wrap"), "wrap/main.tf": CLEAN + call(f"{source}v1.0.0")})
    commit(repo.folder, {"wrap/main.tf": CLEAN + call(f"{source}v2.0.0")})
    said = repo(*CHANGED, "--format", "github", code=3).stdout
    assert said.startswith("::error file=wrap/main.tf,line=3,")


def test_a_terragrunt_unit_is_affected_through_its_include(cli):
    unit = 'include "root" { path = find_in_parent_folders("root.hcl") }\n'
    unit += 'terraform {\n  source = "../../modules//app"\n}\n'
    files = {"live/app/terragrunt.hcl": unit, "live/db/terragrunt.hcl": unit, "modules/app/main.tf": SWITCHED}
    repo = start(cli, {"live/root.hcl": 'inputs = { on = "no" }', **files})
    repo.env["PATH"] = f"{tool('terragrunt').parent}:{cli.environment['PATH']}"
    commit(repo.folder, {"live/root.hcl": 'inputs = { on = "yes" }'})
    said = repo(*CHANGED, "--format", "github", code=3).stdout
    assert said.startswith("::error file=modules/app/main.tf,line=")
    assert "live/app/main.tf" not in said
    assert "In 2 workspaces: live/app, live/db." in said


def test_mistakes_say_what_to_do(cli, repo):
    assert "--changed --base REF" in repo("check", code=1).stderr
    assert "needs --base" in repo("check", "--changed", code=2).stderr
    assert "no workspace nope" in repo(*CHANGED, "-w", "nope", code=1).stderr
    commit(repo.folder, {"stacks/a/more.tf": PHANTOM})
    git(cli.folder, "clone", "--depth=1", "--no-single-branch", f"file://{repo.folder}", "shallow")
    shallow = replace(repo, folder=cli.folder / "shallow")
    assert "fetch it first" in shallow(*CHANGED, code=1).stderr
    assert "fetch-depth: 0" in shallow("check", "--changed", "--base", "origin/main", code=1).stderr


def test_backend_config_chooses_the_state_and_verbose_shows_the_error(cli):
    state = f"path={cli.folder}/elsewhere.tfstate"
    stack = Stack(cli.folder / "app").write('terraform {\n  backend "local" {}\n}\n' + CLEAN)
    stack.run("init", f"-backend-config={state}")
    stack.run("apply", "-auto-approve")
    assert cli.json("check", "app", "--backend-config", state)["counts"] == {}
    stack.write("locals { a = var.nope }")
    assert "has not been declared" in cli("check", "app", "--verbose", code=1).stderr


def test_base_and_a_workspace_that_only_the_server_knows_go_together(cli, repo):
    cli.configure(workspaces=[{"name": "prod", "path": "infra/stacks/old"}])
    with cli.start("serve") as daemon:
        repo.env["TFWATCH_SERVER"] = daemon.url
        check = ("check", "stacks/old", "--base", "main", "-w")
        assert repo.json(*check, "prod")["baseline"] == "main"
        assert "called typo" in repo(*check, "typo", code=1).stderr
