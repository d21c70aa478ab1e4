from datetime import datetime

from prometheus_client.parser import text_string_to_metric_families

from tests.alerts.helpers import gist, take
from tests.support.plans import change
from tfwatch.daemon.metrics.exposition import Samples
from tfwatch.daemon.metrics.findings import add_finding_samples
from tfwatch.findings.current import read_open_findings
from tfwatch.findings.traits import Trait, fails
from tfwatch.storage import workspaces
from tfwatch.watch.requests import SilenceRequest

HOOK = {"type": "webhook", "url": "http://127.0.0.1/never-called"}


def with_zone(address):
    """A phantom on `size` like STAMP or FOLLOWER, on which a real change of `zone` rides."""
    return change(address, before={"size": 1, "zone": 1}, after={"zone": 2}, unknown=["size"])


def news(recorder, receiver="webhook"):
    return gist(take(recorder, receiver))


def firing(recorder, peer):
    """The addresses that the latest push to Alertmanager keeps firing."""
    alerts = [each for each in peer.messages[-1] if datetime.fromisoformat(each["endsAt"]) > recorder.now]
    return {alert["labels"]["address"] for alert in alerts}


def samples(recorder, name):
    with recorder.database.reading() as session:
        current = read_open_findings(session, workspaces.every(session), (), recorder.now)
    written = Samples()
    for each in current:
        add_finding_samples(written, each)
    families = text_string_to_metric_families(written.get(name, b"").decode())
    return [sample for family in families for sample in family.samples]


def silence(recorder, resource, **request):
    return recorder.service.add_silence(SilenceRequest(resource=resource, seconds=10**6, **request))


def silenced(recorder):
    return {address for address, finding in recorder.findings().items() if finding.silenced}


def failing(recorder, trait):
    found = recorder.findings().values()
    return {each.address for each in found if not each.silenced and fails(each, [Trait(trait)])}
