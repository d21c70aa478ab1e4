"""Who is looking at a page, and what it can offer them. Templates know it as `visitor`."""

import re
from dataclasses import dataclass

from fastapi import Request

from tfwatch.daemon.http.api.scans import finished_runs
from tfwatch.daemon.http.signin.addresses import DONE, WITH_TOKEN, page_of
from tfwatch.daemon.http.signin.sessions import Sessions, SignedIn
from tfwatch.daemon.live import Live
from tfwatch.watch.activity import Activity, ActivityKind, find_activity, recent_activity
from tfwatch.watch.hcp.workspace import PolledWorkspace
from tfwatch.watch.reset import has_proof_to_forget
from tfwatch.watch.views import FindingView, Finished


@dataclass
class Visitor:
    request: Request
    live: Live
    sessions: Sessions | None  # None unless sign-in is configured.
    has_tokens: bool  # The daemon does.
    signed_in: SignedIn | None = None

    @property
    def writes(self) -> bool:
        return self.signed_in is not None and self.signed_in.role == "writer"

    @property
    def page(self) -> str:
        return page_of(self.request)

    @property
    def form_page(self) -> str | None:
        """The address of the page whose form this request posts."""
        back = self.request.query_params.get("back")
        return self.sessions.addresses.page(back) if self.sessions and back else None

    @property
    def token_query(self) -> str | None:
        return WITH_TOKEN if self.has_tokens else None

    def can_plan(self, workspace: str) -> bool:
        """Not one that is ingested, retired, or scanned as a directory."""
        return self.writes and workspace in self.live.workspaces

    def is_polled(self, workspace: str) -> bool:
        """Its runs are read from HCP Terraform, and none is ever started."""
        return isinstance(self.live.workspaces.get(workspace), PolledWorkspace)

    def can_reset(self, finding: FindingView) -> bool:
        return self.writes and has_proof_to_forget(self.live.watcher, finding)

    def activity(self, workspace: str | None, group: str | None) -> list[Activity]:
        return recent_activity(self.live.watcher, workspace, group)

    def just_done(self) -> Activity | None:
        """The action that led to this page."""
        typed = self.request.query_params.get(DONE, "")
        is_id = re.fullmatch("[0-9]{1,18}", typed)
        return find_activity(self.live.watcher, int(typed)) if self.writes and is_id else None

    def answer_to(self, asked: Activity) -> Finished | None:
        """To a request for a plan, once there is one."""
        if asked.kind != ActivityKind.PLAN or not asked.workspace:
            return None
        finished = finished_runs(self.live.watcher, [asked.workspace], asked.at)
        return finished if finished.runs else None
