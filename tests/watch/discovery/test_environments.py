import pytest

from tests.support.stacks import CLEAN, write

REMOTE = CLEAN + 'terraform {\n  backend "s3" {}\n}\n'
BY_WORKSPACE = REMOTE + "locals {\n  name = terraform.workspace\n}\n"
NEEDS = CLEAN + 'variable "size" {}\nvariable "zone" {\n  default = null\n}\n'


def empty(*names):
    return dict.fromkeys(names, "")


def states(*names):
    return {f"terraform.tfstate.d/{name}/terraform.tfstate": "{}" for name in names}


def pairs(estate):
    return {
        w.name: (w.terraform_workspace, *map(str, w.var_files), *w.backend_config) for w in estate.workspaces
    }


CASES = {
    "local workspaces get the file of their name or none": (
        {"main.tf": CLEAN} | states("dev", "prod", "qa") | empty("dev.tfvars", "env/prod.tfvars.json"),
        {
            "infra:dev": ("dev", "dev.tfvars"),
            "infra:prod": ("prod", "env/prod.tfvars.json"),
            "infra:qa": ("qa",),
        },
        None,
    ),
    "the default workspace gets no other's file": (
        {"main.tf": CLEAN, "terraform.tfstate": "{}"} | states("prod") | empty("envs/prod/terraform.tfvars"),
        {"infra": (None,), "infra:prod": ("prod", "envs/prod/terraform.tfvars")},
        None,
    ),
    "a lone file is not guessed to be the default's": (
        {"main.tf": CLEAN, "terraform.tfstate": "{}"} | empty("prod.tfvars"),
        {"infra": (None,)},
        "prod.tfvars",
    ),
    "two files of one name": (
        {"main.tf": CLEAN} | states("prod") | empty("eu/prod.tfvars", "us/prod.tfvars"),
        {"infra:prod": ("prod",)},
        "eu/prod.tfvars, us/prod.tfvars",
    ),
    "automatic files and samples are no environments": (
        {"main.tf": REMOTE} | empty("terraform.tfvars", "x.auto.tfvars", "example.tfvars", "tests/a.tfvars"),
        {"infra": (None,)},
        None,
    ),
    "a backend, and code that uses workspaces": (
        {"main.tf": BY_WORKSPACE} | states("stale") | empty("dev.tfvars", "prod.tfvars", "common.tfvars"),
        {"infra:dev": ("dev", "dev.tfvars"), "infra:prod": ("prod", "prod.tfvars")},
        "common.tfvars",
    ),
    "a syntax error loses no environment": (
        {"main.tf": "x {\n" + BY_WORKSPACE} | empty("prod.tfvars"),
        {"infra:prod": ("prod", "prod.tfvars")},
        None,
    ),
    "a backend in JSON that selects workspaces": (
        {"main.tf.json": '{"terraform": {"cloud": {"workspaces": {"tags": []}}}}'} | empty("prod.tfvars"),
        {"infra:prod": ("prod", "prod.tfvars")},
        None,
    ),
    "a backend file for each environment": (
        {"main.tf": REMOTE}
        | empty("a.tfvars", "a.s3.tfbackend", "b.tfvars", "backend/b.tfvars")
        | empty("env/c/terraform.tfvars", "env/c/backend.hcl", "d.tfvars", "backend-d.conf"),
        {
            "infra:a": (None, "a.tfvars", "a.s3.tfbackend"),
            "infra:b": (None, "b.tfvars", "backend/b.tfvars"),
            "infra:c": (None, "env/c/terraform.tfvars", "env/c/backend.hcl"),
            "infra:d": (None, "d.tfvars", "backend-d.conf"),
        },
        None,
    ),
    "local states stay watched beside backend files": (
        {"main.tf": REMOTE.replace("s3", "local"), "terraform.tfstate": "{}"}
        | states("dev")
        | empty("dev.tfvars", "dev.tfbackend", "prod.tfvars", "prod.tfbackend"),
        {
            "infra": (None,),
            "infra:dev": ("dev", "dev.tfvars"),
            "infra:prod": (None, "prod.tfvars", "prod.tfbackend"),
        },
        None,
    ),
    "a block with settings keeps its own state beside a .backend file": (
        {"main.tf": REMOTE.replace('"s3" {}', '"s3" { key = "a" }')} | empty("qa.tfvars", "qa.backend"),
        {"infra": (None,)},
        "qa.tfvars",
    ),
    "a backend, and no sign of how environments are kept apart": (
        {"main.tf": REMOTE + "# Not terraform.workspace.\n"} | empty("dev.tfvars", "prod.tfvars"),
        {"infra": (None,)},
        "dev.tfvars, prod.tfvars",
    ),
    "the files of a root module below are its own": (
        {"main.tf": REMOTE, "dns/main.tf": BY_WORKSPACE} | empty("dns/prod.tfvars"),
        {"infra": (None,), "dns:prod": ("prod", "prod.tfvars")},
        None,
    ),
}


@pytest.mark.parametrize(("files", "expected", "unused"), CASES.values(), ids=CASES)
def test_states_are_paired_by_name_and_doubt_is_a_warning(search, files, expected, unused):
    estate = search(files)
    assert pairs(estate) == expected
    assert [warning.partition(";")[0] for warning in estate.warnings] == [
        f"{name}: planned without {unused}" for name in expected if unused
    ]


def test_an_entrys_var_files_go_to_every_environment_unless_they_are_one_environments(search):
    files = {"main.tf": CLEAN} | states("dev", "prod") | empty("org.tfvars", "dev.tfvars", "prod.tfvars")
    assert pairs(search(files, var_files=["prod.tfvars", "org.tfvars"])) == {
        "infra:dev": ("dev", "org.tfvars", "dev.tfvars"),
        "infra:prod": ("prod", "org.tfvars", "prod.tfvars"),
    }


def test_an_entry_that_names_an_environment_gets_only_that(search):
    files = {"main.tf": BY_WORKSPACE} | empty("dev.tfvars", "prod.tfvars")
    assert pairs(search(files, terraform_workspace="prod")) == {"infra": ("prod", "prod.tfvars")}
    assert pairs(search(files, var_files="prod.tfvars")) == {"infra": (None, "prod.tfvars")}


def test_workspaces_that_no_file_names_are_a_warning(search):
    [warning] = search({"main.tf": BY_WORKSPACE}).warnings
    assert "only the default is planned" in warning


def test_a_cloud_block_with_tags_is_told_what_can_select_its_workspace(search):
    files = {"main.tf.json": '{"terraform": {"cloud": {"workspaces": {"tags": []}}}}'}
    [warning] = search(files).summary
    assert "needs `terraform_workspace`" in warning
    assert search(files, env={"TF_WORKSPACE": "prod"}).summary == ()


def test_a_variable_is_missing_only_in_the_environment_that_lacks_it(search):
    estate = search({"main.tf": NEEDS, "prod.tfvars": "size = 3\n"} | states("dev", "prod"))
    assert estate.warnings == ("infra:dev: no value for size; give one in `vars`, `var_files` or `env`",)


@pytest.mark.parametrize(
    ("files", "entry"),
    [
        ({"terraform.tfvars": "\ufeffsize = 1\r\n"}, {}),
        ({"a.auto.tfvars.json": '{"size": 1}'}, {}),
        ({"override.tf": 'variable "size" {\n  default = 1\n}\n'}, {}),
        ({"cloud.tf": "terraform {\n  cloud {}\n}\n"}, {}),
        ({"terragrunt.hcl": "inputs = { size = 1 }\n"}, {}),
        ({}, {"vars": {"size": 1}}),
        ({}, {"env": {"TF_VAR_size": "1"}}),
        ({}, {"env_file": "secrets.env"}),
    ],
)
def test_a_value_may_come_from_anywhere(search, tmp_path, monkeypatch, files, entry):
    monkeypatch.chdir(write(tmp_path, {"secrets.env": "export TF_VAR_size=1\n"}))
    assert search({"main.tf": NEEDS} | files, **entry).warnings == ()
