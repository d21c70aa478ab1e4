"""The var files that the engine loads without being told to."""

from collections.abc import Iterable

_DEFAULT = ("terraform.tfvars", "terraform.tfvars.json")


def is_automatic(name: str) -> bool:
    return name in _DEFAULT or name.endswith((".auto.tfvars", ".auto.tfvars.json"))


def automatic(names: Iterable[str]) -> list[str]:
    """Those among a root module's files, in the order in which they are loaded. A later one wins."""
    return sorted(filter(is_automatic, names), key=lambda name: (name not in _DEFAULT, name))
