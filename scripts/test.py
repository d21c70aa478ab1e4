"""Set everything up and run every check. With arguments, run only pytest, which takes them."""

import sys

from bootstrap import install, install_tools, run

install("dev", "postgres", "apprise")
install_tools()
if not sys.argv[1:]:
    run("ruff", "check")
    run("ruff", "format", "--check")
    run("mypy")
    run("lint-imports")
run("pytest", *sys.argv[1:] or ["--numprocesses=auto", "--maxprocesses=8", "--dist=loadfile"])
