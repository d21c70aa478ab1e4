"""Carry a workspace's open findings, spans and silences from one successful run to the next."""

from collections.abc import Mapping

from sqlmodel import Session, col, select

from tfwatch.diagnosis.diagnose import Outcome
from tfwatch.diagnosis.model import Key
from tfwatch.storage import silences
from tfwatch.storage.tables import FindingRow, RunRow, SilenceRow, SpanRow, WorkspaceRow


class Ledger:
    """Lives for one transaction, in which the workspace is locked."""

    def __init__(self, session: Session, workspace: WorkspaceRow) -> None:
        self._session, self._name, workspace_id = session, workspace.name, workspace.id
        findings = select(FindingRow).where(
            FindingRow.workspace_id == workspace_id, col(FindingRow.resolved_at).is_(None)
        )
        spans = select(SpanRow).where(SpanRow.workspace_id == workspace_id, col(SpanRow.last_seq).is_(None))
        self._findings = {Key(row.address, row.deposed): row for row in session.exec(findings)}
        self._spans = {row.finding_id: row for row in session.exec(spans)}

    def enter(self, run: RunRow, outcomes: Mapping[Key, Outcome]) -> None:
        muting = self._silences(run.workspace_id)
        unseen = dict(self._findings)
        seen = []
        for key, outcome in outcomes.items():
            last = unseen.pop(outcome.was, None) if outcome.was else None
            continued = None if outcome.supersedes else last
            seen.append((key, outcome, last, continued or self._open(key, outcome, run)))
        self._session.flush()  # New findings get their ids in one batch.
        for key, outcome, last, finding in seen:
            if last and last is not finding:
                self._resolve(last, run)
                last.superseded_by, finding.supersedes = finding.id, last.id
            self._extend_span(finding, outcome, run)
            finding.address, finding.deposed = key
            finding.diagnosis, finding.memory = outcome.diagnosis, outcome.memory
            finding.group_id = outcome.group.id(self._name)
            finding.last_seen = run.at
            finding.runs += 1
        for key, finding in unseen.items():
            # A partial plan resolves nothing, unless another finding has moved in at the address.
            if run.partial and key not in outcomes:
                self._end_span(finding, run)
            else:
                self._resolve(finding, run)
        for silence, findings in muting:
            self._carry(silence, findings)

    def _silences(self, workspace_id: int) -> list[tuple[SilenceRow, list[FindingRow]]]:
        """Each with the findings that it is for. Where deposed objects share an address, its action tells."""
        at_address: dict[str, list[FindingRow]] = {}
        for finding in self._findings.values():
            at_address.setdefault(finding.address, []).append(finding)
        muting = []
        for silence in silences.of_workspace(self._session, workspace_id):
            here = at_address.get(silence.address, [])
            muting.append((silence, [f for f in here if f.diagnosis.action == silence.action] or here))
        return muting

    def _carry(self, silence: SilenceRow, findings: list[FindingRow]) -> None:
        """A silence moves with its finding, and ends with it: the next one may be a real change."""
        if still_open := [finding for finding in findings if not finding.resolved_at]:
            silence.address = still_open[0].address
        else:
            silences.remove(self._session, silence)

    def _resolve(self, finding: FindingRow, run: RunRow) -> None:
        self._end_span(finding, run)
        finding.resolved_at, finding.memory = run.at, None

    def _open(self, key: Key, outcome: Outcome, run: RunRow) -> FindingRow:
        finding = FindingRow(
            workspace_id=run.workspace_id,
            address=key.address,
            deposed=key.deposed,
            first_seq=run.seq,
            first_seen=run.at,
            last_seen=run.at,
            diagnosis=outcome.diagnosis,
            memory=outcome.memory,
        )
        self._session.add(finding)
        return finding

    def _extend_span(self, finding: FindingRow, outcome: Outcome, run: RunRow) -> None:
        diagnosis = outcome.diagnosis
        span = self._spans.get(finding.id)
        if span is None or (span.action, span.attributes) != (diagnosis.action, diagnosis.attributes):
            self._end_span(finding, run)
            if diagnosis.action is None:
                return
            span = SpanRow(
                workspace_id=run.workspace_id,
                finding_id=finding.id,
                first_seq=run.seq,
                action=diagnosis.action,
                attributes=diagnosis.attributes,
            )
            self._session.add(span)
        if diagnosis.applies_survived > finding.diagnosis.applies_survived:
            span.applied_seq = run.seq

    def _end_span(self, finding: FindingRow, run: RunRow) -> None:
        if span := self._spans.get(finding.id):
            span.last_seq = run.seq - 1
