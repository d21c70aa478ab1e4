import threading

import pytest

from tests.engine.git.servers import Upstream
from tests.support.stacks import CLEAN, write
from tests.watch.discovery.test_environments import BY_WORKSPACE, REMOTE, empty
from tests.watch.discovery.test_patterns import BESIDE, BY_FOLDER, FOLDERS
from tfwatch.config.settings import Settings
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.watch.discovery.unwatched import unwatched


@pytest.fixture
def said(top, home, estate_of):
    def look(files, **settings):
        write(top, files | {".git/HEAD": ""} if files else {})
        entries, workspaces = Settings.model_validate(settings).discover, estate_of(**settings).workspaces
        return [each.detail for each in unwatched(entries, workspaces, Checkouts(home, threading.Event()))]

    return look


def test_files_are_missed_anywhere_in_the_repository_and_in_few_words(said, top):
    files = FOLDERS | empty("stacks/app/prod.acme.backend")
    assert said(
        files, workspaces=[{"name": name, "path": top / "stacks" / name} for name in ("app", "db")]
    ) == [
        "no workspace uses 5 var files: variables/dev/app.tfvars, variables/dev/common.tfvars, "
        "variables/prod/app.tfvars and 2 more",
        "no workspace uses 1 backend file: stacks/app/prod.acme.backend",
    ]


def test_a_git_source_is_looked_at_too(said, tmp_path):
    upstream = Upstream(tmp_path / "remote")
    upstream.commit(FOLDERS | empty("variables/dev/gone.tfvars"))
    entry = {"git": {"url": str(upstream.path)}, "path": "stacks"} | BY_FOLDER
    assert said({}, discover=[entry]) == ["no workspace uses 1 var file: variables/dev/gone.tfvars"]


def test_what_is_left_out_on_purpose_or_used_in_another_way_is_not_missed(said, top):
    files = {"app/main.tf": REMOTE, "old/main.tf": REMOTE, "modules/vpc/main.tf": CLEAN}
    files |= {"live/eu/db/terragrunt.hcl": 'terraform {\n  source = "x"\n}\n'}
    files |= empty("app/prod.backend", "app/training.backend", "app/terraform.tfvars", "app/example.tfvars")
    files |= empty("app/tests/a.tfvars", "old/a.tfvars", "values/old.tfvars", "modules/vpc/a.tfvars")
    files |= empty("live/region.tfvars", "live/eu/db/a.tfvars", "attic/a.tfvars", "linked.tfvars")
    (write(top, files) / "app/shared.auto.tfvars").symlink_to("../linked.tfvars")
    assert said({}, discover=[{"path": top, "exclude": ["old", "attic", "*:training"]} | BESIDE]) == []
    assert said({}, discover=[{"path": top} | BESIDE]) == [
        "no workspace uses 3 var files: attic/a.tfvars, old/a.tfvars, values/old.tfvars"
    ]


def test_code_that_reads_the_terraform_workspace_is_missed_until_one_is_chosen(said, top):
    named = [{"name": name, "path": top / name} for name in "ab"]
    assert said({"a/main.tf": BY_WORKSPACE, "b/main.tf": BY_WORKSPACE}, workspaces=named) == [
        "only the default is planned of 2 root modules whose code uses Terraform workspaces: a, b"
    ]
    asked = {"path": top, "include": "a", "terraform_workspaces": True}
    assert said({}, workspaces=named[1:], discover=[asked])[0].endswith("workspaces: b")
    assert said({}, workspaces=[named[1] | {"terraform_workspace": "default"}], discover=[asked]) == []
