"""Root modules that keep their state on HCP Terraform, and the `hcp` entry that would read their runs."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tfwatch.config.hcp import DEFAULT_HOSTNAME
from tfwatch.config.home import Home
from tfwatch.config.lists import in_a_line
from tfwatch.config.workspaces import Git, Place, Workspace
from tfwatch.engine import environment
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.git.checkouts import ANY_TIME, DEFAULT_TIMEOUT, Checkouts
from tfwatch.engine.git.repository import Repository
from tfwatch.engine.hcp import HCP_BACKENDS, hcp_address
from tfwatch.engine.inputs import backend_entries
from tfwatch.plans.snapshot import is_module_file
from tfwatch.watch.discovery.facts import read_facts


@dataclass(frozen=True)
class Hosted:
    """Only the server knows a workspace's execution mode, and it is not asked."""

    hostname: str
    organization: str
    workspaces: list[str]

    @property
    def entry(self) -> str:
        """As YAML, for the list under `hcp`."""
        organization, hostname = json.dumps(self.organization), json.dumps(self.hostname)
        return f'{{organization: {organization}, hostname: {hostname}, token: "${{TFE_TOKEN}}"}}'

    @property
    def warning(self) -> str:
        return (
            f"{in_a_line(self.workspaces, 3)}: on HCP Terraform, where a plan with remote or agent execution "
            "would leave a run that someone could apply, so tfwatch refuses to make one"
        )

    @property
    def advice(self) -> str:
        return (
            "Local execution needs nothing. Otherwise stop planning it here, "
            f"and read its runs with `hcp: [{self.entry}]`."
        )


def hosted(workspaces: Iterable[Workspace], checkouts: Checkouts) -> list[Hosted]:
    """One for each organization. A repository that has never been fetched is passed over."""
    names = defaultdict(list)
    for workspace, directory in _at_hand(workspaces, checkouts):
        with suppress(RunFailed, OSError):  # Its runs will say what is wrong.
            if (address := _address(workspace, directory)) is not None:
                hostname = address.get("hostname", DEFAULT_HOSTNAME) or "HOSTNAME"
                names[hostname, address.get("organization") or "ORGANIZATION"].append(workspace.name)
    return [Hosted(hostname, organization, each) for (hostname, organization), each in names.items()]


def _at_hand(workspaces: Iterable[Workspace], checkouts: Checkouts) -> Iterator[tuple[Workspace, Path]]:
    by_repository = defaultdict(list)
    for workspace in workspaces:
        by_repository[workspace.git].append(workspace)
    for git, members in by_repository.items():
        if git is None:
            yield from ((each, each.path) for each in members)
        elif is_fetched(git, checkouts.home):
            with suppress(RunFailed), checkouts.browse(Place(git=git), fresh_since=ANY_TIME) as top:
                yield from ((each, top / each.path) for each in members)


def is_fetched(git: Git, home: Home) -> bool:
    return Repository(git, home, threading.Event(), DEFAULT_TIMEOUT).fetched_since(ANY_TIME)


def _address(workspace: Workspace, directory: Path) -> Mapping[str, str] | None:
    code = (read_facts(file) for file in directory.iterdir() if is_module_file(file.name))
    if not any(facts.backends & HCP_BACKENDS for facts in code):
        return None
    backend_config: list[str] = []
    for entry in backend_entries(workspace):
        backend_config += [str(entry)] if isinstance(entry, Path) else map("=".join, entry.items())
    env = environment.for_engine(environment.own_variables(workspace), hidden=())
    env |= {f"TF_VAR_{name}": str(value) for name, value in workspace.vars.items()}
    return hcp_address(directory, backend_config, env, workspace.var_files)
