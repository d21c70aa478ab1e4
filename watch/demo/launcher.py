"""A `tfwatch` that works on the samples, for someone who has none on PATH."""

import shlex
from pathlib import Path

from tfwatch.config.home import Home


def write_launcher(home: Home, program: Path) -> Path:
    command = shlex.join(map(str, [program, "--home", home.root, "--config", home.root / "tfwatch.yaml"]))
    launcher = home.root / "tfwatch"
    launcher.write_text(f'#!/bin/sh\nunset TFWATCH_SERVER\nexec {command} "$@"\n')
    launcher.chmod(0o700)
    return launcher
