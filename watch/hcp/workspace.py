"""A workspace on HCP Terraform, in the form that is enrolled, scheduled and queued like any other."""

import os
from pathlib import Path
from urllib.parse import quote

from tfwatch.config.hcp import HcpOrganization
from tfwatch.config.workspaces import Workspace

NO_FOLDER = Path(os.devnull)


class PolledWorkspace(Workspace):
    entry: HcpOrganization
    hcp_id: str
    hcp_name: str

    @classmethod
    def of(cls, entry: HcpOrganization, hcp_id: str, hcp_name: str) -> "PolledWorkspace":
        return cls.model_construct(
            name=entry.prefix + hcp_name,
            path=NO_FOLDER,
            schedule=entry.schedule,
            timeout=entry.timeout,
            values=entry.values,
            labels=entry.labels,
            entry=entry,
            hcp_id=hcp_id,
            hcp_name=hcp_name,
        )

    @property
    def url(self) -> str:
        name = quote(self.hcp_name, safe="")
        return f"https://{self.entry.hostname}/app/{self.entry.organization}/workspaces/{name}"
