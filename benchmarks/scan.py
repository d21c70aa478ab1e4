"""40 clean workspaces of one resource each."""

import shutil

from benchmarks.measure import bar, interleaved, peer
from tests.support.cli import TFWATCH
from tests.support.stacks import CLEAN, Stack

PLAN = "terraform plan -input=false -lock=false -out=../plan"


def for_each_stack(command):
    return ["sh", "-ec", f'for stack in stacks/*/; do (cd "$stack" && {command}); done']


def run(cli):
    first = Stack(cli.folder / "stacks" / "s0").write(CLEAN).apply()
    for number in range(1, 40):
        shutil.copytree(first.path, first.path.with_name(f"s{number}"))
    cli.configure(workspaces=[{"name": f"s{number}", "path": f"stacks/s{number}"} for number in range(40)])
    commands = {
        "tfwatch scan": [TFWATCH, "scan", "--fail-on", "any"],
        "plan and show": for_each_stack(f"{PLAN} && terraform show -json ../plan"),
        "plan alone": for_each_stack(PLAN),
        "tfdrift scan -w 2": [peer(), "scan", "--path", "stacks", "-w", "2"],
    }
    ours, loop, floor, theirs = interleaved(cli, commands, 3).values()
    print(f"  plan alone is {floor.cpu / loop.cpu:.2f} of the loop")
    bar("CPU against the bare loop", ours.cpu / loop.cpu, 0.9)
    bar("CPU against tfdrift", ours.cpu / theirs.cpu, 0.6)
