from benchmarks.measure import bar, interleaved, peer
from tests.support.cli import TFWATCH


def run(cli):
    ours, theirs = interleaved(
        cli, {"tfwatch": [TFWATCH, "--help"], "tfdrift": [peer(), "--help"]}, 15
    ).values()
    bar("--help, wall time against tfdrift's", ours.wall / theirs.wall, 1)
