"""The released commit, taken from git history, to measure beside the working tree."""

import compileall
import subprocess
import sys

from tests.support.tools import ROOT

COMMIT = "44e223b"
FOLDERS = ("alerts", "cli", "config", "daemon", "diagnosis", "engine", "plans", "storage", "watch")


def released(folder):
    """Variables under which `tfwatch` is the release, with the same Python and libraries."""
    package = folder / "release" / "tfwatch"
    package.mkdir(parents=True)
    archive = subprocess.run(["git", "archive", COMMIT, *FOLDERS], cwd=ROOT, capture_output=True)
    if archive.returncode:
        sys.exit(f"This benchmark needs commit {COMMIT}. In a shallow clone, run `git fetch --unshallow`.")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=package, check=True)
    (package / "__init__.py").touch()  # Or it would merge with the installed one, as a namespace package.
    compileall.compile_dir(package, quiet=1)
    env = {"PYTHONPATH": str(package.parent)}
    where = [sys.executable, "-c", "import tfwatch.cli; print(tfwatch.cli.__file__)"]
    assert subprocess.check_output(where, cwd=folder, env=env, text=True).startswith(str(package))
    return env
