"""The tfwatch.yaml that `init` writes."""

import os
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import yaml

from tfwatch.config.document import REFERENCE
from tfwatch.config.lists import abridged
from tfwatch.config.workspaces import Discovery, Git
from tfwatch.engine.git.remote import Remote
from tfwatch.watch.discovery.hosted import Hosted
from tfwatch.watch.discovery.proposal import ProposedEntry
from tfwatch.watch.discovery.search import Found, Survey

WIDTH = 100
MAX_LEFT_OUT = 10
NOTES = {
    "environments": "A workspace for each match.",
    "terraform_workspaces": "Ask each backend which it has.",
    "owners": "The label `owner`, from CODEOWNERS.",
}
HEAD = """\
# tfwatch only plans these workspaces; it never applies.
# `tfwatch scan` plans them once, and `tfwatch serve` keeps planning them.
# Paths start at this file, or at the repository under `git`. ${NAME} is read from the environment.

defaults:
  schedule: 1h   # A duration, or a cron line in UTC.
  timeout: 45m
  # engine: tofu
  # env_file: credentials.env
"""
NOTIFY = """\
# notify:
#   - {type: alertmanager, urls: ["http://alertmanager:9093"]}
#   - {type: slack, url: "${SLACK_WEBHOOK}"}
"""


def listing_config(entry: Discovery, survey: Survey, folder: Path, token_variable: str | None) -> str:
    """The text for a file in `folder`. It holds no token, only a reference to `token_variable`."""
    lines = [HEAD, "workspaces:"]
    git = _git(entry.git, token_variable) if entry.git else None
    for index, found in enumerate(survey.found):
        lines += _workspace(found, folder)
        if git:
            lines.append("    git: *repository" if index else f"    git: &repository {git}")
    lines += _left_out(survey.left_out)
    where = f"git: {git}" if git else f"path: {_scalar(_relative(entry.path, folder))}"
    lines += [
        "",
        "# To follow stacks as they come and go, switch this on, and keep above only the workspaces",
        "# that need options of their own.",
        "# discover:",
        f"#   - {where}",
        '#     exclude: ["**/sandbox/**"]',
        *([f"#     owners: true   # {NOTES['owners']}"] if entry.owners else []),
    ]
    return "\n".join(lines)


def searching_config(
    entry: Discovery,
    proposals: Sequence[ProposedEntry],
    left_out: Sequence[str],
    folder: Path,
    token_variable: str | None,
) -> str:
    lines = [HEAD, "discover:"]
    for index, proposal in enumerate(proposals):
        if proposal.layout.doubt:
            lines += _comment(f"TODO: {proposal.layout.doubt}.", "  # ")
        if not entry.git:
            lines.append(f"  - path: {_scalar(_relative(entry.path, folder))}")
        else:
            lines.append(
                "  - git: " + ("*repository" if index else f"&repository {_git(entry.git, token_variable)}")
            )
        for key, value in (proposal.options() | ({"owners": True} if entry.owners else {})).items():
            lines += _option(key, value)
    return "\n".join([*lines, *_left_out(abridged(left_out, MAX_LEFT_OUT))])


def ending(organizations: Sequence[Hosted]) -> str:
    """What either kind of config may want next, in comments."""
    lines = []
    if organizations:
        lines += [
            "",
            "# Workspaces with remote or agent execution are not planned here. This reads their runs.",
        ]
        lines += ["# hcp:", *(f"#   - {each.entry}" for each in organizations)]
    return "\n".join(["", *lines, "", NOTIFY])


def _option(key: str, value: object) -> list[str]:
    line = f"    {key}: {_flow(value)}"
    if isinstance(value, tuple) and len(line) > WIDTH:
        return [f"    {key}:", *(f"      - {_scalar(item)}" for item in value)]
    return [f"{line}   # {NOTES[key]}" if key in NOTES else line]


def _flow(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_scalar(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple):
        return _list(value)
    return "true" if value is True else _scalar(str(value))


def _left_out(folders: Sequence[str]) -> list[str]:
    heading = ["", "# Left out. List one under `workspaces` if it is deployed after all."] if folders else []
    return [*heading, *(line for text in folders for line in _comment(text, "#   "))]


def _workspace(found: Found, folder: Path) -> Iterator[str]:
    workspace = found.workspace
    for warning in found.warnings():
        yield from _comment(f"TODO: {warning}.", "  # ")
    yield f"  - name: {_scalar(workspace.name)}"
    yield f"    path: {_scalar(workspace.path if workspace.git else _relative(workspace.path, folder))}"
    if workspace.engine:
        yield f"    engine: {_scalar(workspace.engine)}"
    if workspace.terraform_workspace:
        yield f"    terraform_workspace: {_scalar(workspace.terraform_workspace)}"
    if workspace.var_files:
        yield f"    var_files: {_list(workspace.var_files)}"
    if workspace.backend_config:
        yield f"    backend_config: {_list(workspace.backend_config)}"


def _git(git: Git, token_variable: str | None) -> str:
    remote = Remote.of(git)
    keys = [f"url: {_scalar(remote.url)}", f"ref: {_scalar(git.ref)}"]
    if token_variable:
        if remote.token and remote.username != git.username:
            keys.append(f"username: {_scalar(remote.username)}")
        keys.append(f'token: "${{{token_variable}}}"')
    return f"{{{', '.join(keys)}}}"


def _relative(path: Path, folder: Path) -> str:
    relative = os.path.relpath(path, folder.resolve())
    return str(path) if relative.startswith("~") else relative  # That would mean a home directory.


def _list(values: Iterable[str | Path]) -> str:
    return f"[{', '.join(map(_scalar, values))}]"


def _scalar(value: str | Path) -> str:
    text = REFERENCE.sub(lambda reference: f"${reference[0]}", str(value))
    if re.fullmatch(r"[\w./]+(?:[-:][\w./]+)*", text, re.ASCII) and text.lower() != "null":
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=float("inf")).rstrip("\n")


def _comment(text: str, lead: str) -> list[str]:
    printable = "".join(character if character.isprintable() else "?" for character in text)
    return textwrap.wrap(
        printable, WIDTH, initial_indent=lead, subsequent_indent=lead, break_on_hyphens=False
    )
