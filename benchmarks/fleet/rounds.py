"""Plan every workspace once, and tell a webhook what is found in a tenth of them."""

import time
from collections import Counter
from contextlib import ExitStack

from benchmarks.fleet.daemons import cpu, scheduled, server_cpu
from benchmarks.fleet.estate import FINDINGS_EACH, TEAMS
from tests.support.receivers import receiver

WORKERS = 2
TEAMS_TOLD = [f"team-{number}" for number in range(0, TEAMS, 10)]


def whole_round(installation, server):
    """CPU milliseconds for each run, by who spent them."""
    size = len(installation.workspaces)
    with receiver() as hook, ExitStack() as stack:
        installation.configure(notify=[{"type": "webhook", "url": hook.url, "match": {"team": TEAMS_TOLD}}])
        workers = map(installation.worker, range(WORKERS if server else 0))
        processes = [stack.enter_context(worker.start("worker")) for worker in workers]
        processes.append(stack.enter_context(scheduled(installation)))

        def spent():
            database = {"PostgreSQL": server_cpu(server)} if server else {}
            return Counter({"tfwatch": sum(map(cpu, processes)), **database})

        before, runs_before = spent(), installation.count("run")
        while installation.count("workspace WHERE last_seq = 0") or installation.count("outbox"):
            assert all(process.popen.poll() is None for process in processes)
            time.sleep(1)
        seconds, runs = spent() - before, installation.count("run") - runs_before
        told = {each["name"] for each in installation.workspaces if each["labels"]["team"] in TEAMS_TOLD}
        assert {message["workspace"] for message in hook.messages} == told
    assert installation.count("run WHERE result != 'changes'") == 0
    assert installation.count("finding") == size * FINDINGS_EACH
    return {who: 1000 * each / runs for who, each in seconds.items()}
