"""Pin what the installed release offers: python -m tests.release.pins

Each topic is a YAML file in a folder named for the version. Places that hold the same words share an entry.
"""

import tempfile
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

import yaml

from tests.release.surface import observe

HERE = Path(__file__).parent


def read_pins(file):
    entries = yaml.safe_load(file.read_text())
    return {place: set(entry["has"].split()) for entry in entries for place in entry["at"]}


def write_pins(file, offered):
    alike = defaultdict(list)
    for place, words in offered.items():
        typed = {word.partition(":")[0] for word in words if ":" in word}
        alike[" ".join(sorted(words - typed))].append(place)
    entries = [{"at": places, "has": words} for words, places in alike.items()]
    file.write_text(yaml.safe_dump(entries, width=100))


if __name__ == "__main__":
    release = HERE / version("tfwatch")
    release.mkdir()  # A release's pins are never written again.
    with tempfile.TemporaryDirectory() as scratch:
        for topic, offered in observe(Path(scratch)).items():
            write_pins(release / f"{topic}.yaml", offered)
