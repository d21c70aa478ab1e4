"""What narrows the overview. Every filter must hold, and several values of one are alternatives."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from tfwatch.watch.queries.listing import Entry

Silenced = Literal["hidden", "shown", "only"]


@dataclass(frozen=True)
class Filters:
    text: str = ""
    states: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # As in `team=platform`, or either half alone.
    groups: tuple[str, ...] = ()  # Lists their members, which otherwise share a row.
    silenced: Silenced = "hidden"

    @cached_property
    def words(self) -> set[str]:
        """People put quotes around a phrase, and each of its words is in the row all the same."""
        return {word.strip('"') for word in self.text.casefold().split()} - {""}

    def admit_text(self, text: str) -> bool:
        return all(map(text.__contains__, self.words))

    def admit_group(self, entry: Entry) -> bool:
        return not self.groups or entry.group in self.groups

    def admit(self, entry: Entry) -> bool:
        """By group and by words. An entry's text is made only when there is a word to look for."""
        return self.admit_group(entry) and (not self.words or self.admit_text(entry.text))

    def admit_states(self, states: Collection[str]) -> bool:
        return not self.states or any(state in states for state in self.states)

    def admit_labels(self, labels: Mapping[str, str]) -> bool:
        if not self.labels:
            return True
        own = {(key.casefold(), value.strip().casefold()) for key, value in labels.items()}
        pairs, halves = self._wanted_labels
        has_pairs = all(not own.isdisjoint(alternatives) for alternatives in pairs.values())
        return has_pairs and all(any(half in pair for pair in own) for half in halves)

    @cached_property
    def _wanted_labels(self) -> tuple[dict[str, set[tuple[str, str]]], set[str]]:
        """The pairs by key, and the halves. A workspace has one value for a key, so two mean either."""
        pairs: dict[str, set[tuple[str, str]]] = {}
        halves = set()
        for label in self.labels:
            key, _, value = (part.strip() for part in label.casefold().partition("="))
            if key and value:
                pairs.setdefault(key, set()).add((key, value))
            elif key or value:
                halves.add(key or value)
        return pairs, halves
