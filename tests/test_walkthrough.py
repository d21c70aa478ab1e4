"""Follow docs/walkthrough.md: run each of its commands, and expect what it shows."""

import re
import subprocess

from tests.support.cli import TFWATCH
from tests.support.stacks import provider_mirror
from tests.support.tools import ROOT
from tests.support.transcripts import commands, steady

BLOCKS = re.findall(r"```(sh|console)\n(.*?)```", (ROOT / "docs" / "walkthrough.md").read_text(), re.DOTALL)


def test_every_transcript_is_what_its_command_prints(cli, tmp_path):
    folder = tmp_path / "infra"
    folder.mkdir()
    env = cli.environment | provider_mirror(tmp_path) | {"GIT_AUTHOR_NAME": "infra-bot"}
    env["PATH"] = f"{TFWATCH.parent}:{env['PATH']}"

    def run(script):
        done = subprocess.run(
            ["sh", "-ec", f"exec 2>&1\n{script}"], cwd=folder, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout
        return done.stdout.replace(str(tmp_path), "/home/me")

    printed = ""
    for language, block in BLOCKS:
        if language == "sh":
            run(block)
            continue
        for command, shown in commands(block):
            printed += (output := run(command))
            assert steady(output) == steady(shown), command

    assert re.search(r"^suspected .*^phantom .*db: clean", printed, re.MULTILINE | re.DOTALL)
