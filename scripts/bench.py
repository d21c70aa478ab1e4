"""Set everything up and run the benchmarks: all of them, or those that are named."""

import sys

from bootstrap import install, install_tools, run

install("dev", "postgres", "apprise")
install_tools("terraform", "providers")
run("python", "-m", "benchmarks", *sys.argv[1:])
