"""Make .venv, with tfwatch and pinned dependencies in it. Needs only Python."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036 - this runs before anything has checked the version.
    sys.exit(f"tfwatch needs Python 3.11 or later, and this is {sys.version.split()[0]}.")

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / "bin"
TOOLS = ROOT / ".tools"


def run(*command: "str | Path", env: "dict[str, str] | None" = None) -> None:
    """Run from the repository's root with .venv first on PATH. A failure ends the script."""
    path = f"{BIN}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    # Many images turn bytecode off, and each of the tests' many commands would then compile tfwatch anew.
    ours = {"PATH": path, "PYTHONDONTWRITEBYTECODE": ""}
    if code := subprocess.call(command, cwd=ROOT, env=os.environ | ours | (env or {})):
        sys.exit(code)


def install(*extras: str) -> None:
    stamp = VENV / f"installed-{'-'.join(extras) or 'plain'}"
    if stamp.exists() and stamp.read_text() == _inputs():
        return
    print(f"Installing tfwatch into {VENV}", file=sys.stderr)
    if not (BIN / "pip").exists():
        venv.create(VENV, with_pip=True, symlinks=True)
    # Strict mode links each file into a tree under tfwatch/, where mypy and import-linter can see it.
    project = [
        "--config-settings=editable_mode=strict",
        "--editable",
        f".[{','.join(extras)}]" if extras else ".",
    ]
    run(
        BIN / "python",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--constraint",
        "constraints.txt",
        *project,
        "py-rattler",
    )
    stamp.write_text(_inputs())


def install_tools(*names: str) -> None:
    run(BIN / "python", ROOT / "scripts" / "tools.py", *names)


def _inputs() -> str:
    """Changes when the dependencies do, or when a file that needs a link comes or goes."""
    folders = [marker.parent for marker in ROOT.glob("*/py.typed")]
    files = sorted(
        str(file) for folder in folders for file in folder.rglob("*") if "__pycache__" not in file.parts
    )
    pins = [(ROOT / name).read_text() for name in ("pyproject.toml", "constraints.txt")]
    return hashlib.sha256(repr([files, pins, (ROOT / "build").exists()]).encode()).hexdigest()
