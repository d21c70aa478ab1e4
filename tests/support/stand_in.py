"""An engine that plans nothing, and shows the plan.json of its folder. A run costs it a few milliseconds."""

import zipfile

SCRIPT = """#!/bin/sh
case $1 in
  plan) for last; do :; done; cp "${0%/*}/saved-plan" "${last#-out=}" && exit 2 ;;
  show) exec cat plan.json ;;
  *) exit 1 ;;
esac
"""


def stand_in_engine(folder, script=SCRIPT):
    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / "saved-plan", "w") as saved:
        saved.writestr("tfstate", '{"serial": 1}')
    program = folder / "terraform"
    program.write_text(script)
    program.chmod(0o755)
    return program
