"""Prometheus's text format, for the gauges that grow with the estate.

prometheus-client writes a whole scrape at once, from an object for each sample. This writes the same bytes
a workspace at a time, so that they can be kept.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from prometheus_client import Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

PARTS_IN_A_CHUNK = 1000

_number = lru_cache(256)(floatToGoString)


class Labels(str):
    """A sample's labels as they are written between the braces."""

    __slots__ = ()


def labels(**values: str) -> Labels:
    return Labels(",".join([_pair(name, values[name]) for name in sorted(values)]))


@lru_cache(256)
def _pair(name: str, value: str) -> str:
    escaped = value.replace("\\", r"\\").replace("\n", r"\n").replace('"', r"\"")
    return f'{name}="{escaped}"'


class Samples(dict[str, bytes]):
    """One workspace's lines, by the name of their gauge."""

    __slots__ = ()

    def add(self, gauge: str, labels: Labels, value: float) -> None:
        self[gauge] = self.get(gauge, b"") + f"{gauge}{{{labels}}} {_number(value)}\n".encode()


@dataclass(frozen=True)
class Exposition:
    """A whole scrape. Its parts are shared with the next one, so a slow reader holds no copy of its own."""

    parts: Sequence[bytes]
    length: int

    def chunks(self) -> Iterator[bytes]:
        for start in range(0, len(self.parts), PARTS_IN_A_CHUNK):
            yield b"".join(self.parts[start : start + PARTS_IN_A_CHUNK])


def expose(gauges: Mapping[str, str], workspaces: Sequence[Samples], others: Sequence[Metric]) -> Exposition:
    """`gauges` has the name and the meaning of each that the workspaces have samples of."""
    parts = []
    for name, meaning in gauges.items():
        parts.append(generate_latest(_Collected([GaugeMetricFamily(name, meaning)])))
        parts += [samples[name] for samples in workspaces if name in samples]
    parts.append(generate_latest(_Collected(others)))
    return Exposition(parts, sum(map(len, parts)))


@dataclass(frozen=True)
class _Collected(Collector):
    metrics: Sequence[Metric]

    def collect(self) -> Sequence[Metric]:
        return self.metrics
