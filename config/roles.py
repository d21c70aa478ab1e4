"""With workers, each process has its own part of the config, and needs only that part's ${REFERENCES}."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from tfwatch.config import placeholders
from tfwatch.config.document import KeyPath
from tfwatch.config.hcp import HcpOrganization
from tfwatch.config.loader import PER_MACHINE_KEYS, Config
from tfwatch.config.workspaces import Discovery, Options, Workspace

# What every process must read alike, to agree on which workspaces there are and whose they are.
IDENTITY = {"name", "labels"}
# Beside those, what decides whether a named workspace stands for a discovered one.
PLACE = {"path", "terraform_workspace"}
SEARCH = {"git", "include", "exclude", "prefix", "environments"}
FOR_SERVING = ("auth", "notify", "forges")


def has_labels(options: Options | HcpOrganization, labels: Mapping[str, str]) -> bool:
    return labels.items() <= options.labels.items()


def may_give_labels(entry: Discovery, labels: Mapping[str, str]) -> bool:
    """Whether a workspace that it finds could have these. Only a search can tell that one does."""

    def may_give(name: str, value: str) -> bool:
        if name == "owner" and entry.owners:
            return True
        if name not in entry.labels:
            return False
        written = entry.labels[name]
        return placeholders.may_become(written, value) if entry.environments else written == value

    return all(may_give(name, value) for name, value in labels.items())


def for_serving(config: Config) -> Config:
    """`serve` finds workspaces and sends alerts, but plans nothing."""

    def is_used(path: KeyPath) -> bool:
        searches = path[0] == "discover" and _keys(path)[0] in SEARCH | PLACE
        return path[0] in (*FOR_SERVING, "hcp") or searches or _is_shared(config, path)

    _require(config, is_used)
    return config


def for_working(config: Config, labels: Mapping[str, str]) -> Config:
    """Less other workers' `discover` entries, whose repositories this one may not be able to read."""
    settings = config.settings
    own: set[KeyPath] = {
        *(("workspaces", n) for n, each in enumerate(settings.workspaces) if has_labels(each, labels)),
        *(("discover", n) for n, each in enumerate(settings.discover) if may_give_labels(each, labels)),
        *(("hcp", n) for n, each in enumerate(settings.hcp) if has_labels(each, labels)),
    }
    _require(config, lambda path: path[0] == "defaults" or path[:2] in own or _is_shared(config, path))
    discover = tuple(entry for entry in settings.discover if may_give_labels(entry, labels))
    hcp = tuple(entry for entry in settings.hcp if has_labels(entry, labels))
    own_settings = settings.model_copy(update={"discover": discover, "hcp": hcp})
    return replace(config, settings=own_settings, worker_labels=labels)


def require_to_plan(config: Config, workspaces: Iterable[Workspace]) -> None:
    """For a command that plans these on this machine."""
    if not config.unset:
        return
    named = {each.name: n for n, each in enumerate(config.settings.workspaces)}
    sections: list[KeyPath] = [("defaults",)]
    for workspace in workspaces:
        if workspace.name in named:
            sections.append(("workspaces", named[workspace.name]))
        else:
            entries = enumerate(config.settings.discover)
            sections += [("discover", n) for n, entry in entries if _may_find(entry, workspace)]
    config.require(sections)


def _may_find(entry: Discovery, workspace: Workspace) -> bool:
    always_given = entry.labels
    if entry.environments:
        always_given = placeholders.without(placeholders.OF_THE_MATCH, always_given)
    labelled = always_given.keys() <= workspace.labels.keys() and may_give_labels(entry, workspace.labels)
    alike = labelled and entry.git == workspace.git
    return alike and workspace.path.is_relative_to(entry.path)


def _is_shared(config: Config, path: KeyPath) -> bool:
    keys = _keys(path)
    places = keys[0] in PLACE or keys == ("git", "url")
    shadows = places and path[0] in ("defaults", "workspaces") and bool(config.settings.discover)
    return path[0] not in FOR_SERVING and (keys[0] in IDENTITY or shadows)


def _keys(path: KeyPath) -> KeyPath:
    """The rest of the path, inside its entry."""
    return path[1:] if path[0] == "defaults" else path[2:]


def _require(config: Config, is_used: Callable[[KeyPath], bool]) -> None:
    unset = tuple(problem for problem in config.unset if is_used(problem.path))
    replace(config, unset=unset).require((key,) for key in PER_MACHINE_KEYS)
