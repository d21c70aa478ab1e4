"""Why a finding is silenced."""

from typing import NamedTuple

from tfwatch.config.alerting import Ignore
from tfwatch.config.patterns import matches
from tfwatch.findings.cascades import family_of
from tfwatch.findings.current import silences_by_workspace
from tfwatch.findings.muting import behind
from tfwatch.storage import findings
from tfwatch.watch.lookup import find_workspace
from tfwatch.watch.silences import list_silences
from tfwatch.watch.views import FindingView, SilenceView
from tfwatch.watch.watcher import Watcher


class Muters(NamedTuple):
    silences: list[SilenceView]
    ignore_rules: list[Ignore]


def muters(watcher: Watcher, finding: FindingView) -> Muters:
    """Its own, and those of the root that it is muted with."""
    if not finding.silenced:
        return Muters([], [])
    with watcher.database.reading() as session:
        workspace = find_workspace(session, finding.workspace)
        in_force = silences_by_workspace(session, [workspace], watcher.now())[workspace.id]
        still_open = findings.open_in(session, [workspace.id])
    stored = next((each for each in still_open if each.id == finding.id), None)
    if stored is None:  # It has just been resolved.
        return Muters([], [])
    rules = [rule for rule in watcher.settings.ignore if matches(rule.workspace, workspace.name)]
    silences, rules = behind(stored, family_of(stored, still_open).root, in_force, rules)
    ids = {silence.id for silence in silences}
    return Muters([each for each in list_silences(watcher, workspace.name).silences if each.id in ids], rules)
