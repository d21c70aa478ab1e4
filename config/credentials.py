"""The credentials that a config names, for a command that must work even where the config does not load."""

from pathlib import Path

from tfwatch.config.document import MAX_BYTES, KeyPath, UnreadableError, read_document
from tfwatch.config.loader import CREDENTIAL_KEYS


def credentials_of_others(file: Path, workspace: str) -> frozenset[str]:
    """The variables that the config gives to receivers and other workspaces, and not also to this one."""
    try:
        with file.open("rb") as stream:
            document = read_document(stream.read(MAX_BYTES + 1), {})
    except (OSError, UnreadableError):
        return frozenset()

    def is_own(path: KeyPath) -> bool:
        match path:
            case ("workspaces", int(index), _, *_):
                entry = document.data["workspaces"][index]
                return isinstance(entry, dict) and entry.get("name") == workspace
        return path[0] == "defaults"

    references = [(path, name) for path, name in document.references if CREDENTIAL_KEYS.intersection(path)]
    own = {name for path, name in references if is_own(path) and "git" not in path}
    return frozenset(name for _, name in references) - own
