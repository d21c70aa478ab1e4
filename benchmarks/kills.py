"""1,000 seeded SIGKILLs of a daemon that is planning, recording and delivering."""

from benchmarks.measure import bar
from tests.faults.kills import kill_repeatedly


def run(cli, size=1000):
    outcome = kill_repeatedly(cli, size)
    for where, kills in sorted(outcome.landed.items()):
        print(f"  {kills:4} {where}")
    print(f"  {outcome.runs:,} runs, {outcome.messages:,} messages, and {outcome.repeats:,} sent again")
    for problem in outcome.torn[:10]:
        print(f"  {problem}")
    bar("signs of a torn run", len(outcome.torn), 0)
    bar("news that was lost", len(outcome.lost), 0)
    bar("news of what was never recorded", len(outcome.unfounded), 0)
