"""Real root modules to plan, driven the way their owners would drive them."""

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.tools import installed, tool

CLEAN = 'resource "terraform_data" "steady" { input = "same" }\n'
PHANTOM = """\
resource "terraform_data" "stamp" {
  triggers_replace = timestamp()
}
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def provider_mirror(folder, tools=("providers",)):
    """An environment in which `init` takes providers from these tools, and from nowhere else."""
    mirrors = "".join(f'  filesystem_mirror {{ path = "{installed(name)}/plugins" }}\n' for name in tools)
    file = folder / "mirror.tfrc"
    file.write_text(f"provider_installation {{\n{mirrors}}}\n")
    return {"TF_CLI_CONFIG_FILE": str(file)}


@dataclass
class Stack:
    path: Path
    engine: Path = field(default_factory=lambda: tool("terraform"))
    env: dict = field(default_factory=dict)

    def write(self, main="", **others):
        write(self.path, {"main.tf": main, **others})
        return self

    def run(self, *args):
        done = subprocess.run(
            [self.engine, *args], cwd=self.path, env=os.environ | self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def apply(self, *args):
        self.run("init", "-input=false")
        self.run("apply", "-input=false", "-auto-approve", *args)
        return self
