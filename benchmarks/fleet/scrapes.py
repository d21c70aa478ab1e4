"""One scrape, and a pile of them, as from a Prometheus whose timeout is too short."""

import socket
import time
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import httpx

from benchmarks.fleet.daemons import PATIENCE_SECONDS, cpu, peak_megabytes, scheduled, wait_until_idle

ABANDONED = 6


class Scrapes(NamedTuple):
    first_cpu: float
    first_megabytes: float
    next_cpu: float  # After a minute's share of an hourly round.
    pile_cpu: float
    pile_megabytes: float
    seconds_to_stop: float  # In the middle of another pile.


def scrapes(installation):
    installation.configure()
    names = [workspace["name"] for workspace in installation.workspaces]

    def scrape(daemon):
        text = httpx.get(f"{daemon.url}/metrics", timeout=PATIENCE_SECONDS).raise_for_status().text
        assert text.count("\ntfwatch_workspace_info{") == len(names)

    def cost_of_scrape(daemon):
        wait_until_idle(daemon)
        before = cpu(daemon)
        scrape(daemon)
        return cpu(daemon) - before

    with scheduled(installation) as daemon:
        first = cost_of_scrape(daemon), peak_megabytes(daemon)
        installation.cli("scan", *names[::60])
        following = cost_of_scrape(daemon)
        with abandoned(daemon):
            began = time.monotonic()
            daemon.popen.terminate()
            daemon.popen.wait()
            seconds_to_stop = time.monotonic() - began

    # A new daemon, which has nothing left over from an earlier scrape.
    with scheduled(installation) as daemon:
        wait_until_idle(daemon)
        before = cpu(daemon)
        with abandoned(daemon):
            scrape(daemon)
            wait_until_idle(daemon)
        return Scrapes(*first, following, cpu(daemon) - before, peak_megabytes(daemon), seconds_to_stop)


@contextmanager
def abandoned(daemon):
    """Half of the clients hang up. The others stay for the length of the block, and never read."""
    url = httpx.URL(daemon.url)
    with ExitStack() as stack:
        for number in range(ABANDONED):
            client = stack.enter_context(socket.create_connection((url.host, url.port)))
            client.sendall(b"GET /metrics HTTP/1.1\r\nHost: %s\r\n\r\n" % url.netloc)
            time.sleep(0.05)
            if number % 2:
                client.close()
        yield
