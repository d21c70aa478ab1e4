import subprocess

from tests.support.stacks import PHANTOM, write
from tests.support.tools import tool


def test_units_that_share_a_source_share_a_group_whatever_its_ref(cli, tmp_path):
    modules = write(tmp_path / "modules", {"app/main.tf": PHANTOM, "job/main.tf": PHANTOM})
    publish = "git init -qb main && git add . && git commit -qm Publish && git tag v1 && git tag v2"
    subprocess.run(publish, shell=True, cwd=modules, check=True)
    sources = {"a": "app?ref=v1", "b": "app?ref=v2", "c": "job?ref=v1"}
    for name, source in sources.items():
        unit = f'terraform {{ source = "git::file://{modules}//{source}" }}\n'
        write(tmp_path / name, {"terragrunt.hcl": unit})
    cli.configure(
        defaults={"engine": tool("terragrunt"), "env": {"TG_TF_PATH": tool("terraform")}},
        workspaces=[{"name": name, "path": name} for name in sources],
    )
    groups = {finding["workspace"]: finding["group"] for finding in cli.json("scan")["findings"]}
    assert groups["a"] == groups["b"] != groups["c"]
