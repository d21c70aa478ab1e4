"""Terragrunt repositories, and the `tfwatch` that plans them."""

import os
import subprocess

from tests.support.stacks import Stack, write
from tests.support.tools import tool

SHARED_STATE = """\
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_repo_root()}/states/${path_relative_to_include()}/terraform.tfstate" }
}
"""
INCLUDE = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n'


class Live:
    """A repository whose root.hcl keeps state in Terragrunt's cache, unless `files` has another."""

    def __init__(self, cli, files, env=None):
        programs = [str(tool(name).parent) for name in ("terragrunt", "terraform")]
        cli.env |= {
            "PATH": os.pathsep.join([*programs, "/usr/bin", "/bin"]),
            "CHECKPOINT_DISABLE": "1",
            "AWS_EC2_METADATA_DISABLED": "true",
            **(env or {}),
        }
        self.env, self.path = cli.env, cli.folder / "repo"
        ignored = ".terragrunt-*\n.terraform*\nstates/\n"
        write(self.path, {"root.hcl": "", ".gitignore": ignored, **files})
        self.git("init", "-q", "-b", "main")
        self.commit()

    def git(self, *args, stdin=None):
        subprocess.run(["git", *args], cwd=self.path, input=stdin, text=True, check=True)

    def commit(self, files=None):
        write(self.path, files or {})
        self.git("add", ".")
        self.git("commit", "-qm", "Edit")

    def terragrunt(self, folder, *args):
        return Stack(self.path / folder, tool("terragrunt"), self.env).run("--non-interactive", *args)

    def apply(self, *units):
        for unit in units:
            self.terragrunt(unit, "run", "--", "apply", "-auto-approve")
        return self

    def contents(self):
        files = (file for file in self.path.rglob("*") if ".git" not in file.parts)
        return {file: file.is_file() and (file.read_bytes(), file.stat().st_mtime_ns) for file in files}


def unit(source, more=""):
    return f'{INCLUDE}\nterraform {{\n  source = "{source}"\n}}\n{more}'
