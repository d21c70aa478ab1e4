"""From what a user typed to the workspace or the resources that they meant."""

import difflib
import re
import shlex
from collections.abc import Collection, Sequence

from tfwatch.config.lists import abridged, in_a_line
from tfwatch.config.patterns import is_glob, matches
from tfwatch.diagnosis.masking import Mask, without_passwords
from tfwatch.storage import findings, workspaces
from tfwatch.storage.database import Session
from tfwatch.storage.findings import Resource
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.errors import AmbiguousError, NotFoundError
from tfwatch.watch.masking import spellings

MAX_CANDIDATES = 20
MAX_COMPARED_LENGTH = 200  # difflib is quadratic.


def find_workspace(session: Session, name: str) -> WorkspaceRow:
    if workspace := workspaces.named(session, name):
        return workspace
    hint = suggest(name, workspaces.names(session)) or "`tfwatch status --all` lists them."
    raise NotFoundError(f"No workspace is called {name}. {hint}")


def find_workspaces(session: Session, typed: str) -> list[WorkspaceRow]:
    """The one of that name, or else those that it matches as a glob. Retired ones too."""
    if not is_glob(typed) or workspaces.named(session, typed):
        return [find_workspace(session, typed)]
    if found := [row for row in workspaces.every(session) if matches(typed, row.name)]:
        return found
    raise NotFoundError(f"No workspace matches {typed}. `tfwatch status --all` lists them.")


def find_resources(
    session: Session, typed: str, workspace: str | None, mask: Mask, *, only_open: bool = False
) -> list[Resource]:
    """An exact address first, else a glob, else a part that only one address has."""
    rows = [] if workspace is None else find_workspaces(session, workspace)
    scope, names = rows[0].id if len(rows) == 1 else None, {row.name for row in rows}

    def recorded(address: str | None = None) -> list[Resource]:
        found = findings.resources(session, scope, address, only_open=only_open)
        return [resource for resource in found if not names or resource.workspace in names]

    spelt = spellings(typed, mask)
    for address in reversed(spelt):
        if exact := recorded(address):
            return exact
    known = recorded()
    for text in reversed(spelt):
        if found := _matching(text, known):
            return found
    what, shown = "open finding" if only_open else "recorded change", without_passwords(typed)
    hint = suggest(shown, {resource.address for resource in known})
    hint = hint or "tfwatch knows a resource only once a plan has changed it; see `tfwatch status`."
    raise NotFoundError(f"No {what} matches {shown}{f' in {workspace}' if workspace else ''}. {hint}")


def _matching(text: str, known: Sequence[Resource]) -> list[Resource]:
    if is_glob(text):
        return [resource for resource in known if matches(text, resource.address)]
    found = [resource for resource in known if text.casefold() in resource.address.casefold()]
    if len({resource.address for resource in found}) > 1:
        raise ambiguous(text, found)
    return found


def find_open_in_one_workspace(
    session: Session, typed: str, workspace: str | None, mask: Mask
) -> tuple[str, set[str]]:
    """The workspace's name and the addresses, for a command that may change many findings."""
    resources = find_resources(session, typed, workspace, mask, only_open=True)
    names = sorted({resource.workspace for resource in resources})
    if len(names) > 1:
        shown = without_passwords(typed)
        raise AmbiguousError(f"{shown} matches in {in_a_line(names, 5)}. Choose one with -w.")
    return names[0], {resource.address for resource in resources}


def ambiguous(typed: str, candidates: Sequence[Resource]) -> AmbiguousError:
    lines = [f"{each.address} (-w {shlex.quote(each.workspace)})" for each in candidates]
    heading = f"{without_passwords(typed)} matches {len(candidates)} resources. Name one:"
    return AmbiguousError("\n  ".join([heading, *abridged(lines, MAX_CANDIDATES)]), candidates)


def suggest(typed: str, names: Collection[str]) -> str:
    """The nearest names, compared on as many trailing parts as were typed."""
    typed = typed.casefold()[-MAX_COMPARED_LENGTH:]
    by_tail: dict[str, list[str]] = {}
    for name in sorted(names):
        tail = ".".join(re.split("[./]", name.casefold())[-len(re.split("[./]", typed)) :])
        by_tail.setdefault(tail[-MAX_COMPARED_LENGTH:], []).append(name)
    nearest = [name for tail in difflib.get_close_matches(typed, by_tail) for name in by_tail[tail]]
    return f"Did you mean {' or '.join(nearest[:3])}?" if nearest else ""
