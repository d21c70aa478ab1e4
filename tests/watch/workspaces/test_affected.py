from pathlib import Path

import pytest

from tfwatch.config.workspaces import Workspace
from tfwatch.watch.workspaces.affected import affected, is_affected


def write(top, files):
    (top / ".git").mkdir(exist_ok=True)
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)


def reached(top, names, root="live/app", **options):
    workspace = Workspace.model_construct(name="app", path=top / root, **options)
    return [name for name in names if is_affected(workspace, workspace.path, [top / name])]


def call(source):
    return f'module "m" {{\n  source = {source}\n}}\n'


def value(expression):
    return f"locals {{\n  a = {expression}\n}}\n"


OTHERS = ["README.md", "live/db/main.tf", "live/db/terragrunt.hcl", "modules/unused/main.tf"]


def test_local_modules_are_followed_to_any_depth_and_round_a_loop(tmp_path):
    write(
        tmp_path,
        {
            "live/app/main.tf": call('"../../modules/a"') + call('"acme/vpc/aws"'),
            "modules/a/main.tf.json": '{"module": {"b": {"source": "../b é"}}}',
            "modules/a/examples/x/main.tf": "",
            "modules/b é/main.tf": call('"../a"') + call('"../deleted"'),
        },
    )
    hit = ["modules/b é/gone.tf", "modules/a/files/x.sh", "modules/deleted/main.tf", "live/app/new.tofu"]
    missed = ["modules/a/README.md", "modules/a/examples/x/main.tf", "modules/a/examples/x/run.sh"]
    assert reached(tmp_path, [*hit, *missed, "modules/a/.terraform.lock.hcl", "ci.yml", *OTHERS]) == hit


def test_a_workspace_has_its_own_values_and_not_those_of_its_twin(tmp_path):
    write(tmp_path, {"live/app/main.tf": "", "live/app/prod.tfvars": 'policy = "../../policies/p.json"'})
    own = ["prod.tfvars", "prod.tfbackend", "x.auto.tfvars.json", "terraform.tfvars", ".terraform.lock.hcl"]
    hit = [*(f"live/app/{name}" for name in own), "live/all.tfvars", "policies/p.json", ".terraform-version"]
    options = {
        "var_files": (Path("prod.tfvars"), Path("../all.tfvars")),
        "backend_config": ("prod.tfbackend", "key=x"),
    }
    missed = ["live/app/dev.tfvars", "live/app/dev.tfbackend", "policies/q.json", *OTHERS]
    assert reached(tmp_path, [*hit, *missed], **options) == hit


@pytest.mark.parametrize(
    ("expression", "hit", "missed"),
    [
        ('file("${path.module}/../../shared/a.txt")', "shared/a.txt", "shared/b.txt"),
        ('filesha256("../../shared/a.zip")', "shared/a.zip", "shared/b.zip"),
        ('file("${path.module}/NOTES.md")', "modules/a/NOTES.md", "modules/a/README.md"),
        ('templatefile("${path.root}/../t/${var.n}.tftpl", {})', "live/t/x/y.tftpl", "live/t/y.txt"),
        ('fileset("${path.module}/../../site", "**")', "site/a/b.html", "sites/b.html"),
        ('file("${dirname(path.module)}/x.json")', "modules/x.json", "x.json"),
        ('file("${var.folder}/x.json")', "any/where/x.json", "any/where/y.json"),
        ('file(join("/", [path.module, "..", "x"]))', "modules/x", "modules/b/main.tf"),
        ('{ source_dir = "${path.module}/../../src" }', "src/deep/main.py", "lib/main.py"),
        ('"python3 ../../bin/look.py --all"', "bin/look.py", "bin/other.py"),
        ('templatefile("${path.module}/outer.tftpl", {})', "shared/inner.txt", "shared/b.txt"),
    ],
)
def test_a_file_that_the_code_names_counts_wherever_it_is(tmp_path, expression, hit, missed):
    write(
        tmp_path,
        {
            "live/app/main.tf": call('"../../modules/a"'),
            "modules/a/main.tf": value(expression),
            "modules/a/outer.tftpl": '${file("../../shared/inner.txt")}',
        },
    )
    assert reached(tmp_path, [hit, missed, "live/db/main.tf"]) == [hit]


@pytest.mark.parametrize(
    "source",
    [
        "../../modules//a",
        "${get_repo_root()}/modules/a",
        "${dirname(find_in_parent_folders())}/../modules//a",
    ],
)
def test_terragrunt_includes_and_sources_are_followed(tmp_path, source):
    unit = """
        include "root" { path = find_in_parent_folders() }
        include "common" { path = "${get_terragrunt_dir()}/../../common/app.hcl" }
        inputs = yamldecode(file(find_in_parent_folders("values.yaml")))
    """
    write(
        tmp_path,
        {
            "live/app/terragrunt.hcl": unit,
            "live/terragrunt.hcl": value('read_terragrunt_config(find_in_parent_folders("env.hcl"))'),
            "common/app.hcl": f'terraform {{\n  source = "{source}"\n}}\n',
            "modules/a/main.tf": call('"../b"'),
        },
    )
    hit = ["live/terragrunt.hcl", "live/env.hcl", "common/app.hcl", "values.yaml", "modules/b/main.tf"]
    assert reached(tmp_path, [*hit, "common/db.hcl", "other/env.hcl", *OTHERS]) == hit


@pytest.mark.parametrize("code", ['module "m" {', call("local.source"), call('"../../modules/${var.kind}"')])
def test_what_cannot_be_read_or_worked_out_counts(tmp_path, code):
    write(tmp_path, {"live/app/main.tf": code})
    assert reached(tmp_path, ["modules/a/main.tf"])
    assert not reached(tmp_path, [])


def test_a_path_that_no_file_could_have_is_no_error(tmp_path):
    odd = ["../" + "x" * 5000, "../a\\u0000b", "../[*?", "~nobody-here/x", "../loop/x"]
    code = "".join(call(f'"{path}"') + value(f'file("{path}")') for path in odd)
    write(tmp_path, {"live/app/main.tf": code})
    (tmp_path / "live/loop").symlink_to("loop")
    assert reached(tmp_path, ["live/app/main.tf", *OTHERS]) == ["live/app/main.tf"]


def test_links_and_submodules_count(tmp_path):
    write(
        tmp_path,
        {"live/app/main.tf": call('"../../link"'), "shared/versions.tf": "", "vendor/mods/a/main.tf": ""},
    )
    (tmp_path / "live/app/versions.tf").symlink_to("../../shared/versions.tf")
    (tmp_path / "link").symlink_to("vendor/mods/a")
    hit = ["shared/versions.tf", "link", "vendor/mods/a/main.tf", "vendor/mods"]
    assert reached(tmp_path, [*hit, "shared/other.tf", *OTHERS]) == hit


def test_a_root_module_does_not_own_those_below_it(tmp_path):
    write(tmp_path, {"main.tf": "", "db/main.tf": ""})
    both = [Workspace.model_construct(name=name, path=tmp_path / name) for name in (".", "db")]
    assert affected(both, [tmp_path / "db/main.tf", tmp_path / "db/init.sql"]) == both[1:]
