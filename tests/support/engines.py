"""Real Terraform behind a script that holds each plan back until the test lets it go."""

from dataclasses import dataclass
from pathlib import Path

from tests.support.tools import tool


@dataclass
class HangingEngine:
    folder: Path

    @property
    def path(self):
        return self.folder / "terraform"

    def started(self):
        """The process id of each plan so far."""
        return [int(pid) for pid in (self.folder / "started").read_text().split()]

    def release(self):
        (self.folder / "released").touch()


def hanging_engine(parent):
    engine = HangingEngine(parent / "engine")
    engine.folder.mkdir()
    (engine.folder / "started").touch()
    engine.path.write_text(f"""#!/bin/sh
if [ "$1" = plan ]; then
  echo $$ >> '{engine.folder}/started'
  until [ -e '{engine.folder}/released' ]; do sleep 0.1; done
fi
exec '{tool("terraform")}' "$@"
""")
    engine.path.chmod(0o755)
    return engine
