"""Set everything up and run every check.

--quick installs no program, and leaves out the tests that need one.
With other arguments, run only pytest, which takes them. Each test then installs what it needs.
"""

import sys

from bootstrap import install, install_tools, run

IN_PARALLEL = ["--numprocesses=auto", "--maxprocesses=8", "--dist=loadfile"]

arguments = sys.argv[1:]
install("dev", "postgres", "apprise")
if arguments in ([], ["--quick"]):
    run("ruff", "check")
    run("ruff", "format", "--check")
    run("mypy")
    run("lint-imports")
    if not arguments:
        install_tools()  # All are needed, and no download should count towards a test's time limit.
    arguments += IN_PARALLEL
run("pytest", *arguments)
