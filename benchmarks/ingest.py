"""A real plan of 25 resources, with the unchanged ones repeated until there are 25,000."""

import json
import sys

from benchmarks.measure import bar, interleaved
from tests.support.cli import TFWATCH
from tests.support.stacks import Stack

SOURCE = """
resource "terraform_data" "steady" {
  count = 15
  input = { for n in range(8) : "key_${n}" => "value-${count.index}-${md5(n)}" }
}
resource "terraform_data" "stamp" {
  count            = 10
  triggers_replace = timestamp()
}
"""


def enlarge(resources):
    steady = next(each for each in resources if each["name"] == "steady")
    resources += (steady | {"address": f"terraform_data.steady[{n}]", "index": n} for n in range(15, 24_990))


def run(cli):
    stack = Stack(cli.folder / "stack").write(SOURCE).apply()
    stack.run("plan", "-out=plan")
    plan = json.loads(stack.run("show", "-json", "plan"))
    enlarge(plan["resource_changes"])
    for values in (plan["planned_values"], plan["prior_state"]["values"]):
        enlarge(values["root_module"]["resources"])
    size = (cli.folder / "plan.json").write_text(json.dumps(plan, separators=(",", ":")))
    print(f"  {len(plan['resource_changes']):,} resources, {size / 1e6:.0f} MB")
    commands = {
        "tfwatch ingest": lambda n: [TFWATCH, "ingest", "plan.json", "-w", f"w{n}", "--source", "stack"],
        "json.load": [sys.executable, "-c", "import json, os; json.load(open('plan.json')); os._exit(0)"],
    }
    ours, theirs = interleaved(cli, commands).values()
    assert {finding["verdict"] for finding in cli.json("status")["findings"]} == {"phantom"}
    bar("CPU against json.load", ours.cpu / theirs.cpu, 1)
    bar("peak memory against json.load", ours.megabytes / theirs.megabytes, 0.5)
