import pytest

from tests.support.stacks import PHANTOM, write
from tests.support.units import SHARED_STATE, Live, unit

MODULE = f"""{PHANTOM}
variable "name" {{}}
resource "terraform_data" "named" {{ input = var.name }}
output "name" {{ value = terraform_data.named.output }}
"""
DEPENDS = """
dependency "network" { config_path = "../network" }
inputs = { name = dependency.network.outputs.name }
"""


@pytest.mark.parametrize("root", ["", SHARED_STATE], ids=["state in the cache", "state by get_repo_root"])
def test_only_the_phantom_that_a_branch_adds_to_a_unit_is_new(cli, root):
    files = {
        "root.hcl": root,
        "modules é/app/main.tf": MODULE,
        "live/network/terragrunt.hcl": unit("../../modules é/app", 'inputs = { name = "n" }\n'),
        "live/app/terragrunt.hcl": unit("${get_repo_root()}/modules é//app", DEPENDS),
    }
    live = Live(cli, files).apply("live/network", "live/app")
    live.git("checkout", "-qb", "branch")
    live.commit({"modules é/app/more.tf": PHANTOM.replace('"stamp"', '"more"')})
    before = live.contents()

    answer = cli.json("check", live.path / "live/app", "--base", "main", code=3)

    found = {each["address"]: (each["action"], each["new"]) for each in answer["findings"]}
    assert found == {"terraform_data.stamp": ("replace", False), "terraform_data.more": ("create", True)}
    assert answer["warnings"] == []
    assert live.contents() == before


def test_a_remote_state_that_is_named_after_the_absolute_path_is_not_opened_from_a_copy(cli, postgresql):
    url = postgresql.new_database()
    root = f"""
    remote_state {{
      backend  = "pg"
      generate = {{ path = "backend.tf", if_exists = "overwrite" }}
      config   = {{ conn_str = "{url}", schema_name = get_terragrunt_dir() }}
    }}
    """
    live = Live(cli, {"app/terragrunt.hcl": root, "app/main.tf": PHANTOM}).apply("app")
    [warning] = cli.json("check", live.path / "app", "--base", "main")["warnings"]
    assert "The state is named after an absolute path" in warning


def test_the_source_of_the_base_vouches_for_an_old_phantom_in_a_saved_plan(cli):
    live = Live(cli, {"modules/app/main.tf": PHANTOM, "app/terragrunt.hcl": unit("../modules/app")})
    live.commit({"modules/app/more.tf": PHANTOM.replace('"stamp"', '"more"')})
    live.terragrunt("app", "run", "--", "plan", f"-out={cli.folder}/plan")
    shown = live.terragrunt("app", "run", "--", "show", "-json", f"{cli.folder}/plan")
    plan = write(cli.folder, {"plan.json": shown}) / "plan.json"

    answer = cli.json("check", plan, "--source", live.path / "app", "--base", "HEAD~", code=3)

    found = {each["address"]: each["new"] for each in answer["findings"]}
    assert found == {"terraform_data.stamp": False, "terraform_data.more": True}
