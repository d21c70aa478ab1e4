"""Find the workspaces that one entry of `hcp` means."""

from collections.abc import Iterator
from contextlib import closing

from tfwatch.config.errors import UserError
from tfwatch.config.fields import check_name
from tfwatch.config.hcp import HcpOrganization
from tfwatch.config.lists import in_a_line
from tfwatch.config.patterns import matches
from tfwatch.config.stop import Stop
from tfwatch.watch.hcp.api import HcpApi, Permission, Query
from tfwatch.watch.hcp.documents import ApiObject, ProjectAttributes, WorkspaceAttributes
from tfwatch.watch.hcp.workspace import PolledWorkspace

PAGE_SIZE = 100
MAX_PAGES = 200
LISTING_SECONDS = 300
MAX_NAMED = 5

ORGANIZATION = Permission(
    "that organization", "Check `organization`, and that the token is of one of its members or teams."
)


def search(entry: HcpOrganization, stop: Stop) -> tuple[list[PolledWorkspace], list[str]]:
    """With warnings. Raises `UserError` unless the list is whole."""
    # With workers, a reference that this machine lacks is left as it was written.
    if any("${" in each for each in (entry.hostname, entry.organization, entry.token.get_secret_value())):
        raise UserError("A reference in that entry is not set on this machine. Set it, or use --server.")
    with closing(HcpApi(entry, stop, LISTING_SECONDS)) as api:
        listed = {each.id: each.read(WorkspaceAttributes) for each in _listed(api, entry)}
    wanted = {key: each for key, each in listed.items() if _is_wanted(each.name, entry)}
    local = sorted(each.name for each in wanted.values() if each.execution_mode == "local")
    polled = [
        PolledWorkspace.of(entry, key, each.name) for key, each in wanted.items() if each.name not in local
    ]
    for workspace in polled:
        try:
            check_name(workspace.name)
        except ValueError as error:
            raise UserError(f"Choose another `prefix`: {error}.") from None
    return sorted(polled, key=lambda workspace: workspace.name), list(_notes(entry, wanted, local))


def _notes(entry: HcpOrganization, wanted: dict[str, WorkspaceAttributes], local: list[str]) -> Iterator[str]:
    names = [each.name for each in wanted.values()]
    unmatched = [pattern for pattern in entry.include if not any(matches(pattern, name) for name in names)]
    if unmatched or not names:
        what = in_a_line(unmatched, MAX_NAMED) if unmatched else "that entry"
        yield f"no workspace that the token may read fits {what}."
    if local:
        yield (
            f"left out {in_a_line(local, MAX_NAMED)}: local execution leaves no run to read. "
            "Plan under `workspaces` or `discover`, and `exclude` here."
        )


def _is_wanted(name: str, entry: HcpOrganization) -> bool:
    is_included = not entry.include or any(matches(pattern, name) for pattern in entry.include)
    return is_included and not any(matches(pattern, name) for pattern in entry.exclude)


def _listed(api: HcpApi, entry: HcpOrganization) -> Iterator[ApiObject]:
    path, tagged = f"/organizations/{entry.organization}/workspaces", _tagged(entry)
    if not entry.projects:
        yield from _every(api, path, tagged)
    for project in _project_ids(api, entry):
        yield from _every(api, path, {**tagged, "filter[project][id]": project})


def _tagged(entry: HcpOrganization) -> Query:
    """A tag is a plain name, or a key with a value. The API has a filter for each kind."""
    names = [tag for tag in entry.tags if "=" not in tag]
    query = {"search[tags]": ",".join(names)} if names else {}
    for number, (key, value) in enumerate(tag.split("=", 1) for tag in entry.tags if "=" in tag):
        query[f"filter[tagged][{number}][key]"] = key
        if value:
            query[f"filter[tagged][{number}][value]"] = value
    return query


def _project_ids(api: HcpApi, entry: HcpOrganization) -> Iterator[str]:
    for name in entry.projects:
        found = _every(api, f"/organizations/{entry.organization}/projects", {"filter[names]": name})
        ids = [each.id for each in found if each.read(ProjectAttributes).name.lower() == name.lower()]
        if not ids:
            raise UserError(
                f"The token sees no project {name!r}. Check `projects`, and the team's access to it."
            )
        yield from ids


def _every(api: HcpApi, path: str, query: Query) -> list[ApiObject]:
    """A removal between two pages would hide a member that is still there, and so retire it."""
    found: dict[str, ApiObject] = {}
    totals = set()
    for number, page in enumerate(api.pages(path, ORGANIZATION, query, size=PAGE_SIZE, most=MAX_PAGES), 1):
        found |= {each.id: each for each in page.data}
        totals.add(page.meta.pagination.total_count)
        if page.is_last:
            if number > 1 and totals not in ({None}, {len(found)}):
                raise UserError("Its list changed while it was being read. The next look will catch up.")
            return list(found.values())
    raise UserError(f"It has over {MAX_PAGES * PAGE_SIZE:,} workspaces. Narrow it with `tags` or `projects`.")
