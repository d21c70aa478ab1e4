"""The demo, from a wheel of the last commit in an environment that holds nothing else."""

import json
import os
import subprocess
import sys
import venv

from tests.support.tools import ROOT, tool


def test_the_demo_works_from_a_wheel_built_from_a_git_url(tmp_path):
    def run(*command, **env):
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    bare = {"PATH": str(tool("tofu").parent), "TFWATCH_HOME": str(tmp_path / "home")}
    pip = [sys.executable, "-m", "pip", "--quiet"]
    run(*pip, "wheel", "--no-deps", f"git+{ROOT.as_uri()}")
    venv.create(tmp_path / "venv", symlinks=True)
    (wheel,) = tmp_path.glob("*.whl")
    run(*pip, "--python", "venv/bin/python", "install", "--no-compile", "-c", ROOT / "constraints.txt", wheel)

    status = json.loads(run("venv/bin/tfwatch", "demo", "--no-serve", "--json", **bare))

    assert {(f["workspace"], f["verdict"], f["root"] is not None) for f in status["findings"]} == {
        *((name, "phantom", follows) for name in ("api", "billing", "web") for follows in (False, True)),
        ("workers", "phantom", False),
        ("db", "pending", False),
        ("firewall", "drift", False),
    }
    assert [each["name"] for each in status["workspaces"] if each["result"] == "clean"] == ["network"]
