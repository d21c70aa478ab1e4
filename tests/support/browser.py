"""Headless Chromium, from .tools/ or else from PATH, told to talk to nothing but the page."""

import os
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

from playwright.sync_api import sync_playwright

from tests.support.tools import TOOLS, installed, tool

UNPACKED = TOOLS / "chromium" / "usr"
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
# The system may have no fonts, and no fontconfig file either.
FONTS = """\
<fontconfig>
  <dir>{fonts}</dir>
  <cachedir>{cache}</cachedir>
  <alias><family>monospace</family><prefer><family>DejaVu Sans Mono</family></prefer></alias>
  <alias><family>sans</family><prefer><family>DejaVu Sans</family></prefer></alias>
</fontconfig>
"""


@contextmanager
def chromium():
    installed("chromium")
    with TemporaryDirectory() as scratch:
        program, environment = UNPACKED / "lib/chromium/chromium", {**os.environ, "HOME": scratch}
        if program.exists():
            environment |= _unpacked_environment(Path(scratch))
        else:
            program = tool("chromium")
        with (
            sync_playwright() as driver,
            closing(driver.chromium.launch(executable_path=program, args=QUIET, env=environment)) as browser,
        ):
            yield browser


def _unpacked_environment(scratch):
    fonts = scratch / "fonts.conf"
    fonts.write_text(FONTS.format(fonts=escape(str(UNPACKED / "share/fonts")), cache=escape(str(scratch))))
    libraries = [*UNPACKED.glob("lib/*-linux-gnu"), *UNPACKED.glob("lib/*-linux-gnu/pulseaudio")]
    libraries += UNPACKED.parent.glob("lib/*-linux-gnu")
    return {"FONTCONFIG_FILE": str(fonts), "LD_LIBRARY_PATH": os.pathsep.join(map(str, libraries))}
