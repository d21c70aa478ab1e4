"""A writer's buttons, on a workspace whose runs are only read."""

import os
from contextlib import ExitStack

from tests.daemon.http.signin.people import GROUPS, Browser, buttons_of, text_of
from tests.support.oidc import scripted_provider
from tests.support.plans import change, plan_json
from tests.support.proxy import proxied
from tests.support.tools import eventually


def test_a_writer_polls_a_workspace_and_sees_its_diff(cli, hcp, prod):
    hcp.add("new")
    prod.plan(plan_json(change("thing.db", "update", before={"size": 1}, after={"size": 2})))
    with ExitStack() as stack:
        provider, proxy = stack.enter_context(scripted_provider()), stack.enter_context(proxied())
        cli.env["SSL_CERT_FILE"] = os.environ["SSL_CERT_FILE"]
        cli.configure(hcp=[hcp.entry()], external_url=proxy.url, auth={"oidc": provider.settings | GROUPS})
        daemon = stack.enter_context(cli.start("serve"))
        proxy.upstream = daemon.url
        eventually(lambda: daemon.events("run finished"))
        writer = stack.enter_context(Browser(proxy.url, provider))
        writer.sign_in()

        def press(label, workspace):
            page = writer.press(writer.get(f"/workspaces/{workspace}"), label)
            while "Refresh" in page.headers:
                page = writer.get(page.url, follow_redirects=True)
            return text_of(page)

        assert buttons_of(writer.get("/workspaces/prod"))[1:] == ["Show the diff", "Read its runs now"]
        assert "~ size = 1 -> 2" in press("Show the diff", "prod")
        assert "The runs of prod have been read." in press("Read its runs now", "prod")
        assert "new has no plan on HCP Terraform yet." in press("Read its runs now", "new")
    assert len(prod.runs) == 1
