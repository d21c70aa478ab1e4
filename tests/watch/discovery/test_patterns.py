import shutil
import threading
from contextlib import closing

import pytest
import yaml

from tests.engine.git.servers import Upstream
from tests.support.stacks import CLEAN, write
from tests.watch.discovery.test_environments import REMOTE, empty, pairs
from tfwatch.config import roles
from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.config.loader import load_config
from tfwatch.daemon.live import Live
from tfwatch.watch.runs.jobs import Job
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces.affected import affected
from tfwatch.watch.workspaces.sync import enrol_estate

CONFIGURED = CLEAN + 'terraform {\n  backend "s3" {\n    key = "x"\n  }\n}\n'
BY_FOLDER = {
    "environments": "../../variables/{env}/{stack}.tfvars",
    "var_files": ["../../variables/{env}/common.tfvars", "{match}"],
    "terraform_workspace": "{stack}-{env}",
    "labels": {"env": "{env}", "stack": "{stack}", "team": "web"},
}
FOLDERS = {f"stacks/{name}/main.tf": CONFIGURED for name in ("app", "db", "dns")} | empty(
    *(f"variables/{name}.tfvars" for name in ("dev/app", "dev/common", "prod/app", "prod/db", "prod/common"))
)
BESIDE = {"environments": "{env}.backend", "backend_config": ["{match}"]}


def load(folder, environ=None, **settings):
    write(folder, {"tfwatch.yaml": yaml.safe_dump(settings)})
    return load_config(folder / "tfwatch.yaml", environ or {})


def test_each_match_is_a_workspace_and_a_folder_with_none_is_still_watched(search):
    estate = search(FOLDERS, **BY_FOLDER)
    dev, prod = "../../variables/dev", "../../variables/prod"
    assert pairs(estate) == {
        "stacks/app:dev": ("app-dev", f"{dev}/common.tfvars", f"{dev}/app.tfvars"),
        "stacks/app:prod": ("app-prod", f"{prod}/common.tfvars", f"{prod}/app.tfvars"),
        "stacks/db:prod": ("db-prod", f"{prod}/common.tfvars", f"{prod}/db.tfvars"),
        "stacks/dns": (None,),
    }
    assert [each.labels for each in estate.workspaces[2:]] == [
        {"env": "prod", "stack": "db", "team": "web"},
        {"stack": "dns", "team": "web"},
    ]
    assert estate.warnings == estate.problems == ()


def test_every_option_that_takes_text_is_filled_in(search, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [workspace] = search(
        {"eu/app/main.tf": REMOTE, "eu/app/envs/prod/values": ""},
        environments="envs/{env}",
        backend_config={"key": "{path}/{env}.tfstate"},
        vars={"tags": {"of": ["{stack}", 3]}, "json": '{"a":{"b":1}}', "format": "{{time}} ${env}"},
        env={"VALUES": "{match}/values"},
        env_file="credentials/{env}.env",
    ).workspaces
    assert workspace.backend_config == {"key": "eu/app/prod.tfstate"}
    assert workspace.vars == {"tags": {"of": ["app", 3]}, "json": '{"a":{"b":1}}', "format": "{time} ${env}"}
    assert workspace.env == {"VALUES": "envs/prod/values"}
    assert workspace.env_file == tmp_path / "credentials/prod.env"


def test_without_environments_braces_stay_text(search):
    written = {"env": "{env}", "other": "{{stack}} {x}"}
    assert search({"main.tf": CLEAN}, labels=written).workspaces[0].labels == written


def test_shared_automatic_and_sample_files_are_no_environments(search):
    files = empty("prod.tfvars", "org.tfvars", "terraform.tfvars", "a.auto.tfvars", "example.tfvars")
    entry = {"var_files": ["org.tfvars", "{match}"], "terraform_workspace": "{env}"}
    estate = search({"main.tf": REMOTE, ".old.tfvars": ""} | files, environments="{env}.tfvars", **entry)
    assert pairs(estate) == {"infra:prod": ("prod", "org.tfvars", "prod.tfvars")}


def test_env_stands_for_one_name_wherever_it_is(search):
    files = {"main.tf": REMOTE} | empty("a/a.backend", "b/a.backend", "c")
    assert list(pairs(search(files, **BESIDE | {"environments": "{env}/{env}.backend"}))) == ["infra:a"]


def test_a_files_name_is_text(search):
    names = ["{stack}", "${HOME}", "größe 1", "[a]*", "-x", "a:b"]
    refused = ["bucket=other", "~root", "new\nline"]
    files = {"a+(b/main.tf": REMOTE} | empty(*(f"a+(b/{name}.backend" for name in names + refused))
    estate = search(files, **BESIDE, labels={"env": "{env}"})
    assert {each.labels["env"]: each.backend_config for each in estate.workspaces} == {
        name: (f"{name}.backend",) for name in names
    }
    assert len(estate.problems) == len(refused)
    assert all(problem.isprintable() and "rename or exclude it" in problem for problem in estate.problems)


def test_an_environment_can_be_excluded(search):
    files = {"a/main.tf": REMOTE} | empty("a/prod.backend", "a/prod-old.backend", "a/training.backend")
    assert list(pairs(search(files, **BESIDE, exclude=["**/*:training", "*-old"]))) == [
        "a:prod",
        "a:prod-old",
    ]


def test_a_named_workspace_replaces_only_its_own_environment(top, estate_of):
    write(top, {"main.tf": REMOTE} | empty("dev.backend", "prod.backend"))
    named = {"name": "live", "path": top, "backend_config": ["prod.backend"]}
    assert list(pairs(estate_of(workspaces=[named], discover=[{"path": top} | BESIDE]))) == [
        "live",
        "infra:dev",
    ]


SHARED = "a:prod: it has the same state as dev"
COPIED = {
    "a/dev.backend": 'key = "a"\nbucket = "b"\n',
    "a/prod.backend": '\ufeff# Prod\r\nbucket="b"\r\nkey="a"',
}


@pytest.mark.parametrize(
    "entry", [{"env": {"AWS_PROFILE": "{env}"}}, {"backend_config": ["{match}", "key={env}"]}]
)
def test_copies_of_a_backend_file_may_be_kept_apart_by_other_means(search, entry):
    assert search({"a/main.tf": REMOTE} | COPIED, **BESIDE | entry).warnings == ()


@pytest.mark.parametrize(
    ("files", "entry", "warning"),
    [
        ({"b/main.tf": REMOTE}, BESIDE, "b: `environments` matches nothing here"),
        ({}, BESIDE | {"var_files": ["{env}.tfvars"]}, "a:dev: there is no file dev.tfvars"),
        ({}, {"environments": "{env}.backend", "vars": {"x": "{env}"}}, SHARED),
        ({}, {"environments": "{env}.backend", "env": {"TF_VAR_x": "{env}"}}, SHARED),
        (COPIED, BESIDE, SHARED),
        (COPIED | empty("a/dev.tfvars", "a/prod.tfvars"), {}, SHARED),
    ],
)
def test_what_would_plan_the_wrong_thing_is_a_warning(search, files, entry, warning):
    estate = search({"a/main.tf": REMOTE} | empty("a/dev.backend", "a/prod.backend") | files, **entry)
    assert estate.warnings[0].startswith(warning)


def test_a_root_module_that_another_entrys_pattern_matches_is_left_to_that(estate_of, top):
    files = dict.fromkeys(["a/main.tf", "b/main.tf"], REMOTE) | empty("a/qa.blue.hcl", "b/qa.green.hcl")
    entries = [
        BESIDE | {"path": write(top, files), "environments": f"{{env}}.{colour}.hcl", "prefix": f"{colour}/"}
        for colour in ("blue", "green")
    ]
    estate = estate_of(discover=entries)
    assert (list(pairs(estate)), estate.warnings, estate.problems) == (["blue/a:qa", "green/b:qa"], (), ())


def test_an_environment_that_is_removed_between_two_searches_fails_no_run(cli):
    files = empty("dev.backend", "dev.tfvars", "qa.backend", "qa.tfvars", "prod.backend")
    top = write(cli.folder / "infra", {"main.tf": CLEAN} | files)
    cli.configure(discover=[BESIDE | {"path": "infra", "var_files": ["{env}.tfvars"]}])
    watcher = Watcher.open(load_config(cli.folder / "tfwatch.yaml"), Home(cli.home))
    with closing(watcher.database):
        live = Live(watcher, threading.Event())
        live.refresh()
        with watcher.database.writing() as session:
            enrol_estate(watcher, session, live.estate, sole=True)
        for removed in ("dev.backend", "dev.tfvars", "qa.tfvars"):
            (top / removed).unlink()
        for name in live.workspaces:
            live.execute(Job(name, watcher.now()))
    failed = [each["name"] for each in cli.json("status")["workspaces"] if each["result"] == "failed"]
    assert sorted(failed) == ["infra:prod", "infra:qa"]


def test_a_backend_that_is_computed_keeps_environments_apart(search):
    code = CLEAN + 'terraform {\n  backend "s3" {\n    key = "${var.env}.tfstate"\n  }\n}\n'
    files = {"main.tofu": code} | empty("dev.tfvars", "prod.tfvars")
    assert search(files, environments="{env}.tfvars", var_files=["{match}"]).warnings == ()


def test_a_pattern_that_matches_nothing_is_a_problem(search):
    [problem] = search({"main.tf": REMOTE}, **BESIDE).problems
    assert "'{env}.backend' matches nothing" in problem


def test_a_folder_that_cannot_be_read_proves_no_environment_gone(top, estate_of):
    write(top, FOLDERS)
    shutil.rmtree(top / "variables/prod")
    (top / "variables/prod").symlink_to("prod")  # A loop stops root too, where a mode would not.
    estate = estate_of(discover=[{"path": top / "stacks"} | BY_FOLDER])
    assert "cannot look for the environments of 'app'" in estate.problems[0]


def test_in_git_a_pattern_may_leave_the_entrys_path_but_not_the_repository(tmp_path, estate_of):
    upstream = Upstream(tmp_path / "infra")
    upstream.commit(FOLDERS)
    entry = {"git": {"url": str(upstream.path)}, "path": "stacks"} | BY_FOLDER
    assert list(pairs(estate_of(discover=[entry]))) == ["app:dev", "app:prod", "db:prod", "dns"]
    assert "matches nothing" in estate_of(discover=[entry | {"environments": "../../../{env}"}]).problems[0]


def test_a_var_file_outside_the_root_module_affects_only_its_environment(search, top):
    workspaces = search(FOLDERS, **BY_FOLDER).workspaces

    def reached(file):
        return [each.name for each in affected(workspaces, [top / "variables" / file])]

    assert reached("dev/app.tfvars") == ["stacks/app:dev"]
    assert reached("prod/common.tfvars") == ["stacks/app:prod", "stacks/db:prod"]


def test_a_backend_file_affects_only_its_environment(search, top):
    workspaces = search({"main.tf": REMOTE} | empty("dev.backend", "prod.backend"), **BESIDE).workspaces
    assert [each.name for each in affected(workspaces, [top / "dev.backend"])] == ["infra:dev"]


def test_the_local_backend_takes_a_file_for_each_environment(search):
    code = CLEAN + 'terraform {\n  backend "local" {}\n}\n'
    files = {"main.tf": code} | empty("a.tfvars", "a.tfbackend")
    assert pairs(search(files)) == {"infra:a": (None, "a.tfvars", "a.tfbackend")}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"environments": "prod.tfvars"}, "environments: a pattern needs {env}"),
        ({"environments": "{environment}.tfvars"}, "environments: a pattern has no {environment}"),
        ({"environments": "{env}/{match}"}, "environments: a pattern has no {match}"),
        ({"environments": "/etc/{env}"}, "environments: a pattern is a path from the root module"),
        ({"environments": "envs\\{env}"}, "environments: a pattern is a path from the root module"),
        ({"environments": "{env}/*.tfvars"}, "environments: a pattern takes no *"),
        ({"backend_config": [], "labels": {"env": "{env}"}}, "environments: all would be planned alike"),
        ({"labels": {"env": "{ENV}"}}, "labels.env: there is no placeholder {ENV}"),
        ({"vars": {"a": ["{region}"]}}, "vars.a[0]: there is no placeholder {region}"),
    ],
)
def test_a_mistake_is_refused_with_its_place(tmp_path, entry, message):
    with pytest.raises(UserError) as refusal:
        load(tmp_path, discover=[BESIDE | entry])
    assert f"discover[0].{message}" in str(refusal.value)


@pytest.mark.parametrize("option", ["vars: {name: {env}}", "labels: {env: {env}}", "var_files: [{env}]"])
def test_a_placeholder_that_yaml_takes_for_a_map_is_refused(tmp_path, option):
    entry = f'environments: "{{env}}.backend", backend_config: "{{match}}", {option}'
    write(tmp_path, {"tfwatch.yaml": f"discover: [{{{entry}}}]"})
    with pytest.raises(UserError, match=r'has a problem:\n.*: write "{env}" in quotes$'):
        load_config(tmp_path / "tfwatch.yaml")


def test_braces_in_a_secret_or_in_defaults_are_no_mistake(tmp_path):
    entry = BESIDE | {"env": {"PASSWORD": "${SECRET}"}}
    config = load(tmp_path, {"SECRET": "a{b}c"}, defaults={"vars": {"format": "{time}"}}, discover=[entry])
    assert config.settings.discover[0].env == {"PASSWORD": "a{b}c"}


def test_a_worker_keeps_the_entries_that_may_give_its_labels_and_needs_only_their_references(top, estate_of):
    write(top, FOLDERS)
    entries = [
        {"path": "stacks", "env": {"KEY": "${WEB}"}} | BY_FOLDER | {"labels": {"zone": "eu-{env}"}},
        {"path": "stacks", "env": {"KEY": "${OTHER}"}, "labels": {"zone": "us-prod"}},
        {"path": "stacks", "owners": True},
    ]
    settings = {"workers": True, "database": "postgresql://db", "discover": entries}
    config = load(top, {"WEB": "x"}, **settings)

    assert roles.for_working(config, {"zone": "eu-prod"}).settings.discover == config.settings.discover[:1]
    assert roles.for_working(config, {"owner": "web"}).settings.discover == config.settings.discover[2:]
    with pytest.raises(UserError, match="OTHER"):
        roles.for_working(config, {"zone": "us-prod"})

    found = estate_of(discover=[entries[0] | {"path": top / "stacks"}]).workspaces
    roles.require_to_plan(config, found)
    for workspace in found:
        with pytest.raises(UserError, match="WEB"):
            roles.require_to_plan(load(top, **settings), [workspace])
