"""Running totals of a workspace's runs, so that a scrape never counts rows and pruning lowers no counter."""

from bisect import bisect_left

from msgspec import Struct

# Stored counts are by position: changing these takes a migration.
BUCKET_SECONDS = (1, 5, 15, 30, 60, 120, 300, 600, 1200, 2700, float("inf"))


class Total(Struct, frozen=True, array_like=True):
    runs: int = 0
    seconds: float = 0
    buckets: tuple[int, ...] = (0,) * len(BUCKET_SECONDS)  # Not cumulative. Ingested runs are in none.

    def plus_run(self, seconds: float | None) -> "Total":
        buckets = list(self.buckets)
        if seconds is not None:
            buckets[bisect_left(BUCKET_SECONDS, seconds)] += 1
        return Total(self.runs + 1, round(self.seconds + (seconds or 0), 3), tuple(buckets))

    def plus(self, other: "Total") -> "Total":
        buckets = tuple(map(sum, zip(self.buckets, other.buckets, strict=True)))
        return Total(self.runs + other.runs, round(self.seconds + other.seconds, 3), buckets)
