"""What is asked of HCP Terraform about one workspace."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime

from tfwatch.config.errors import UserError
from tfwatch.config.settings import Settings
from tfwatch.config.stop import Stop
from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.plans.model import Plan
from tfwatch.plans.reader import read_plan
from tfwatch.watch.hcp.api import HcpApi, Permission, UnusableError, WithheldError
from tfwatch.watch.hcp.documents import (
    AssessmentAttributes,
    OneObject,
    PageOfObjects,
    RunAttributes,
    StateAttributes,
    VariableAttributes,
    WorkspaceAttributes,
    decode,
)
from tfwatch.watch.hcp.steps import HcpRun
from tfwatch.watch.hcp.workspace import PolledWorkspace

PAGE_SIZE = 20
MAX_PAGES_OF_RUNS = 5
MAX_PAGES_OF_STATES = 25  # A long apply writes several.

_ADMIN = (
    "Plans take a user's or a team's token with the admin permission on the workspace; "
    "an organization's token will not do. If it has that, the plan has been deleted."
)
WORKSPACE = Permission(
    "the workspace", "Give its team access to the workspace, unless that has been deleted."
)
RUNS = Permission("the workspace's runs", "Give its team the permission to read runs.")
ASSESSMENT = Permission("the health assessment", "Give its team read access to the workspace.")
RUN_PLAN = Permission("a run's plan", _ADMIN)
ASSESSMENT_PLAN = Permission("the health assessment's plan", _ADMIN)
STATE = Permission("the state", "Give its team the permission to read state versions.")
VARIABLES = Permission("the variables", "Give its team the permission to read variables.")
SOURCE = Permission("the run's source", "It has been archived, or the team may not read runs.")


@dataclass(frozen=True)
class WorkspaceSummary:
    name: str  # It may have changed since the workspaces were listed.
    working_directory: str
    activity: str | None  # Changes whenever a run begins or moves on.
    assessment: str | None


@dataclass(frozen=True)
class HcpService:
    api: HcpApi
    workspace: PolledWorkspace
    max_bytes: int

    @property
    def _path(self) -> str:
        return f"/workspaces/{self.workspace.hcp_id}"

    def summary(self) -> WorkspaceSummary:
        answer = decode(self.api.document(self._path, WORKSPACE, {"include": "current_run"}), OneObject)
        workspace, activity = answer.data, None
        if run := answer.follow(workspace, "current-run"):
            others = map(workspace.related, ("latest-run", "current-state-version"))
            activity = " ".join([run.id, run.read(RunAttributes).status, *filter(None, others)])
        attributes = workspace.read(WorkspaceAttributes)
        return WorkspaceSummary(
            attributes.name,
            attributes.working_directory or "",
            activity,
            workspace.related("current-assessment-result"),
        )

    def runs(self, is_enough: Callable[[list[HcpRun]], bool]) -> list[HcpRun]:
        """Newest first. The list leaves speculative runs out, unless it is asked for them."""
        found: dict[str, HcpRun] = {}
        query = {"include": "plan,configuration_version,configuration_version.ingress_attributes"}
        for page in self.api.pages(f"{self._path}/runs", RUNS, query, size=PAGE_SIZE, most=MAX_PAGES_OF_RUNS):
            found |= {each.id: HcpRun.of(each, page) for each in page.data}
            if is_enough(list(found.values())):
                break
        return list(found.values())

    def state_writes(self, name: str, since: datetime) -> list[datetime] | None:
        """When the state was written, back to `since` at least. None if that cannot be told."""
        query = {"filter[organization][name]": self.workspace.entry.organization}
        query["filter[workspace][name]"] = name
        times: list[datetime] = []
        with suppress(WithheldError):
            for page in self.api.pages(
                "/state-versions", STATE, query, size=PAGE_SIZE, most=MAX_PAGES_OF_STATES
            ):
                times += (each.read(StateAttributes).created_at for each in page.data)
                if page.is_last or any(at <= since for at in times):
                    return times
        return None

    def assessment(self) -> tuple[str, AssessmentAttributes]:
        found = decode(self.api.document(f"{self._path}/current-assessment-result", ASSESSMENT), OneObject)
        return found.data.id, found.data.read(AssessmentAttributes)

    def plan_of_run(self, run_id: str) -> Plan | None:
        """None until it is ready."""
        return self._plan(f"/runs/{run_id}/plan/json-output", RUN_PLAN)

    def plan_of_assessment(self, assessment_id: str) -> Plan | None:
        return self._plan(f"/assessment-results/{assessment_id}/json-output", ASSESSMENT_PLAN)

    def archive(self, version_id: str) -> bytes:
        return (
            self.api.download(f"/configuration-versions/{version_id}/download", SOURCE, self.max_bytes) or b""
        )

    def state(self) -> bytes:
        found = decode(self.api.document(f"{self._path}/current-state-version", STATE), OneObject)
        link = found.data.read(StateAttributes).hosted_state_download_url
        return self.api.download_from(link or "", STATE, self.max_bytes) or b""

    def variable_names(self, run: HcpRun) -> set[str] | None:
        """Those that HCP Terraform gives a value. None if it may give any."""
        try:
            found = decode(self.api.document(f"{self._path}/all-vars", VARIABLES), PageOfObjects)
        except WithheldError:
            return None
        given = [*(each.read(VariableAttributes) for each in found.data), *(run.attributes.variables or ())]
        if not found.is_last or any(each.key.startswith("TF_CLI_ARGS") for each in given):
            return None
        return {each.key.removeprefix("TF_VAR_") for each in given}

    def _plan(self, path: str, needs: Permission) -> Plan | None:
        json = self.api.download(path, needs, self.max_bytes)
        try:
            return None if json is None else read_plan(json, "The download")
        except UserError as error:
            problem = str(error).partition(". ")[0].rstrip(".")
            advice = "Open the run's link to see its plan."
            raise UnusableError(Failure(FailureKind.OTHER, problem, advice)) from None


@contextmanager
def connected(workspace: PolledWorkspace, settings: Settings, stop: Stop) -> Iterator[HcpService]:
    with closing(HcpApi(workspace.entry, stop, workspace.timeout.total_seconds())) as api:
        yield HcpService(api, workspace, settings.max_upload)
