import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

from tests.support.cli import Cli

SIZED = ("fleet", "kills", "report", "pages")
NAMES = ("startup", "scan", "ingest", "scaling", "growth", "queries", "history", "aws", "soak", "accuracy")
NAMES += ("fix", *SIZED)

parser = argparse.ArgumentParser(prog="bench.py")
parser.add_argument("names", nargs="*", default=NAMES, metavar="NAME", help=", ".join(NAMES))
parser.add_argument("--size", type=int, help="For a quick look: fewer workspaces, or fewer kills.")
arguments = parser.parse_args()
options = {} if arguments.size is None else {"size": arguments.size}
if unknown := set(arguments.names) - set(NAMES):
    sys.exit(f"There is no benchmark {min(unknown)}. Choose from {', '.join(NAMES)}.")
if options and (set(arguments.names) - set(SIZED) or arguments.size < 100):
    sys.exit(f"--size is 100 or more, and only for {', '.join(SIZED)}.")
os.environ.pop("TF_CLI_CONFIG_FILE", None)
os.environ.update(CHECKPOINT_DISABLE="1", AWS_EC2_METADATA_DISABLED="true")

for name in arguments.names:
    print(f"\n{name} (load average {os.getloadavg()[0]:.1f})", flush=True)
    with tempfile.TemporaryDirectory(prefix="tfwatch-bench-") as folder:
        importlib.import_module(f"benchmarks.{name}").run(Cli(Path(folder)), **options)
