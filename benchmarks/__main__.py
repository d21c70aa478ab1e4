import importlib
import os
import sys
import tempfile
from pathlib import Path

from tests.support.cli import Cli

NAMES = ("startup", "scan", "ingest", "scaling", "growth", "queries", "history", "aws", "soak", "accuracy")

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {min(unknown)}. Choose from {', '.join(NAMES)}.")
os.environ.pop("TF_CLI_CONFIG_FILE", None)
os.environ.update(CHECKPOINT_DISABLE="1", AWS_EC2_METADATA_DISABLED="true")

for name in sys.argv[1:] or NAMES:
    print(f"\n{name} (load average {os.getloadavg()[0]:.1f})", flush=True)
    with tempfile.TemporaryDirectory(prefix="tfwatch-bench-") as folder:
        importlib.import_module(f"benchmarks.{name}").run(Cli(Path(folder)))
