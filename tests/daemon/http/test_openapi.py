import subprocess
from datetime import UTC, datetime, timedelta

from tests.support.cli import TFWATCH
from tests.support.plans import FOLLOWER, STAMP

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Names that exist, so that requests get past the lookup.
KNOWN = """\
[dictionaries.workspaces]
values = ["prod"]
[dictionaries.resources]
values = ["stamp", "*"]
[parameters]
"query.workspace" = {dictionary = "workspaces", probability = 0.5}
"query.resource" = {dictionary = "resources", probability = 0.5}
"""


def test_the_real_daemon_keeps_to_its_openapi_document(cli, recorder):
    recorder.now = datetime.now(UTC) - timedelta(days=1)
    recorder.plan(STAMP, FOLLOWER, times=3)
    recorder.fail()
    cli.env["TFWATCH_WRITE_TOKEN"] = "token"
    (cli.folder / "schemathesis.toml").write_text(KNOWN)
    with cli.start("serve") as daemon:
        command = [
            *(TFWATCH.with_name("schemathesis"), "run", f"{daemon.url}/api/v1/openapi.json"),
            *("--header", "Authorization: Bearer token", "--checks", f"{CHECKS},ignored_auth"),
            *("--seed", "7", "--max-examples", "10", "--phases", "fuzzing", "--generation-database", "none"),
        ]
        done = subprocess.run(command, cwd=cli.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert not daemon.events("request failed")
