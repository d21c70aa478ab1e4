"""Set everything up and run `tfwatch demo`, which takes this script's arguments."""

import json
import os
import shutil
import subprocess
import sys

from bootstrap import BIN, TOOLS, install, install_tools

OLDEST = (1, 4)  # The samples are made of terraform_data.


def has_engine() -> bool:
    """Whether the engine that tfwatch would pick can plan the samples."""
    engine = shutil.which("terraform") or shutil.which("tofu")
    if not engine:
        return False
    quiet = os.environ | {"CHECKPOINT_DISABLE": "1"}
    answer = subprocess.run([engine, "version", "-json"], env=quiet, capture_output=True, text=True).stdout
    try:
        version = json.loads(answer[answer.index("{") :])["terraform_version"]
        return tuple(map(int, version.split(".")[:2])) >= OLDEST
    except ValueError:
        return False


install()
arguments = sys.argv[1:]
if not has_engine():
    install_tools("tofu")
    arguments += ["--engine", str(TOOLS / "tofu" / "bin" / "tofu")]
os.execv(BIN / "tfwatch", ["tfwatch", "demo", *arguments])
