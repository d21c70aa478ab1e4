"""Find the pull request that a pipeline is running for, and keep one comment on it up to date."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from tfwatch.alerts.forges.pulls import connect_pulls
from tfwatch.alerts.forges.remotes import find_repository
from tfwatch.alerts.sending import Deadline, UndeliveredError
from tfwatch.config.errors import UserError
from tfwatch.config.forges import ForgeAccount
from tfwatch.config.home import Home
from tfwatch.engine.git.branch import origin_and_branch

TIMEOUT_SECONDS = 60
TOKENS = {
    "github": ("GITHUB_TOKEN", "GH_TOKEN"),
    "gitlab": ("GITLAB_TOKEN",),  # CI_JOB_TOKEN may not write a note.
    "gitea": ("GITEA_TOKEN", "GITHUB_TOKEN"),
}
NUMBERS = (
    "CI_MERGE_REQUEST_IID",  # GitLab
    "PULL_NUM",  # Atlantis
    "CHANGE_ID",  # Jenkins
    "CI_COMMIT_PULL_REQUEST",  # Woodpecker
    "DRONE_PULL_REQUEST",
    "BUILDKITE_PULL_REQUEST",
)
BRANCHES = ("GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_COMMIT_BRANCH")
_NUMBER = re.compile(r"[0-9]{1,12}")


@dataclass(frozen=True)
class Pipeline:
    """A forge's own CI."""

    forge: str
    server: str
    repository: str  # As in acme/infra.

    @classmethod
    def of(cls, env: Mapping[str, str]) -> "Pipeline | None":
        project = env.get("CI_MERGE_REQUEST_PROJECT_PATH") or env.get("CI_PROJECT_PATH")
        if project and (server := env.get("CI_SERVER_URL")):
            return cls("gitlab", server, project)
        if repository := env.get("GITHUB_REPOSITORY"):  # Gitea's Actions set GitHub's variables too.
            is_gitea = env.get("GITEA_ACTIONS") or env.get("GITHUB_API_URL", "").endswith("/api/v1")
            if server := env.get("GITHUB_SERVER_URL", "" if is_gitea else "https://github.com"):
                return cls("gitea" if is_gitea else "github", server, repository)
        return None

    @property
    def url(self) -> str:
        return f"{self.server.rstrip('/')}/{self.repository}"

    def accounts(self, env: Mapping[str, str]) -> list[ForgeAccount]:
        token = next(filter(None, map(env.get, TOKENS[self.forge])), None)
        with suppress(ValidationError):
            return [ForgeAccount.model_validate({"type": self.forge, "url": self.server, "token": token})]
        return []


def post_comment(
    body: str, marker: str, folder: Path, forges: Sequence[ForgeAccount], home: Home, env: Mapping[str, str]
) -> str:
    """Returns where it is. `body` starts with `marker`, by which the next run knows it."""
    pipeline = Pipeline.of(env)
    origin, branch = origin_and_branch(folder, home)
    accounts = [*forges, *(pipeline.accounts(env) if pipeline else ())]
    try:
        account, repository = find_repository(pipeline.url if pipeline else origin, accounts)
    except ValueError as error:
        if pipeline:
            raise UserError(f"Set {TOKENS[pipeline.forge][0]}, or add the forge to `forges`.") from None
        raise UserError(
            f"No CI variable names the repository. As for the remote `origin`, {error}."
        ) from None
    branch = next(filter(None, map(env.get, BRANCHES)), branch)
    try:
        with connect_pulls(account, repository, Deadline(TIMEOUT_SECONDS)) as pulls:
            number = _number(env) or (branch and next((p.number for p in pulls.open_from(branch)), None))
            if not isinstance(number, int):
                raise UserError("No CI variable names a pull request, and none is open for this branch.")
            comment = pulls.own_comment(number, marker)
            if comment is None:
                pulls.add_comment(number, body)
            elif comment.body.strip() != body.strip():
                pulls.edit_comment(number, comment.id, body)
    except UndeliveredError as error:
        raise UserError(f"{repository}: {error}.") from None
    return f"pull request {number} of {repository}"


def _number(env: Mapping[str, str]) -> int | None:
    written = [env.get("GITHUB_REF", "").removeprefix("refs/pull/").partition("/")[0]]
    with suppress(OSError, ValueError, LookupError, TypeError):  # For events whose ref is the base's.
        written.append(str(json.loads(Path(env["GITHUB_EVENT_PATH"]).read_bytes())["pull_request"]["number"]))
    written += [env.get(name, "") for name in NUMBERS]
    return next((int(text) for text in written if _NUMBER.fullmatch(text)), None)
