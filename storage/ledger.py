"""Carry a workspace's open findings, spans and silences from one successful run to the next."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import Executable, bindparam, insert, select, type_coerce, update
from sqlmodel import Session, col

from tfwatch.diagnosis.model import Key, Outcome
from tfwatch.storage import silences
from tfwatch.storage.columns import Json
from tfwatch.storage.tables import FindingRow, RunRow, SpanRow, WorkspaceRow

_BATCH = 1000  # Rows, whose JSON is in memory at once.

_Values = dict[str, object]


class _LastDiagnosis(Struct):
    """The fields that matter here."""

    action: str | None
    applies_survived: int = 0


class _OpenFinding(NamedTuple):
    id: int
    last: _LastDiagnosis


class _OpenSpan(NamedTuple):
    action: str
    attributes: tuple[str, ...]


_IS_OPEN = col(FindingRow.resolved_at).is_(None)
_LASTS = col(SpanRow.last_seq).is_(None)
_LAST_DIAGNOSIS = type_coerce(col(FindingRow.diagnosis), Json(_LastDiagnosis))
# Each sets the columns that its other parameters name.
_UPDATE_FINDING = update(FindingRow).where(col(FindingRow.id) == bindparam("finding"))
_UPDATE_OPEN_SPAN = update(SpanRow).where(col(SpanRow.finding_id) == bindparam("finding"), _LASTS)


class Ledger:
    """Lives for one transaction, in which the workspace is locked.

    It writes with bulk statements, which take a fraction of the time of mapped rows.
    """

    def __init__(self, session: Session, workspace: WorkspaceRow) -> None:
        self._session = session
        self._workspace = workspace
        self._findings = self._open_findings()

    def enter(self, run: RunRow, outcomes: Mapping[Key, Outcome]) -> None:
        unseen = dict(self._findings)
        continued: dict[Key, _OpenFinding] = {}
        superseded: dict[Key, _OpenFinding] = {}
        for key, outcome in outcomes.items():
            if outcome.was and (last := unseen.pop(outcome.was, None)):
                (superseded if outcome.supersedes else continued)[key] = last
        # A partial plan resolves nothing, unless another finding has moved in at the address.
        left_open = {key: last for key, last in unseen.items() if run.partial and key not in outcomes}
        resolved = [last for key, last in unseen.items() if key not in left_open]

        opened = self._open(run, {k: each for k, each in outcomes.items() if k not in continued}, superseded)
        self._go_on(run, continued, outcomes)
        self._resolve(run, dict.fromkeys(last.id for last in resolved))
        self._resolve(run, {last.id: opened[key].id for key, last in superseded.items()})
        self._extend_spans(run, continued | opened, outcomes)
        self._carry_silences(continued | left_open)

    def _open_findings(self, first_seq: int = 0) -> dict[Key, _OpenFinding]:
        """Those from that run on, oldest first."""
        columns = col(FindingRow.address), col(FindingRow.deposed), col(FindingRow.id), _LAST_DIAGNOSIS
        query = select(*columns).where(
            col(FindingRow.workspace_id) == self._workspace.id,
            _IS_OPEN,
            col(FindingRow.first_seq) >= first_seq,
        )
        rows = self._session.connection().execute(query.order_by(col(FindingRow.id)))
        return {Key(address, deposed): _OpenFinding(id_, last) for address, deposed, id_, last in rows}

    def _open(
        self, run: RunRow, outcomes: Mapping[Key, Outcome], superseded: Mapping[Key, _OpenFinding]
    ) -> dict[Key, _OpenFinding]:
        if not outcomes:
            return {}
        statement = insert(FindingRow).values(
            workspace_id=self._workspace.id, runs=1, first_seq=run.seq, first_seen=run.at, last_seen=run.at
        )
        supersedes = {key: last.id for key, last in superseded.items()}
        self._write(
            statement,
            (self._latest(key, each) | {"supersedes": supersedes.get(key)} for key, each in outcomes.items()),
        )
        return self._open_findings(run.seq)

    def _go_on(
        self, run: RunRow, findings: Mapping[Key, _OpenFinding], outcomes: Mapping[Key, Outcome]
    ) -> None:
        statement = _UPDATE_FINDING.values(last_seen=run.at, runs=col(FindingRow.runs) + 1)
        self._write(
            statement,
            (self._latest(key, outcomes[key]) | {"finding": each.id} for key, each in findings.items()),
        )

    def _resolve(self, run: RunRow, successors: Mapping[int, int | None]) -> None:
        statement = _UPDATE_FINDING.values(resolved_at=run.at, memory=None)
        self._write(statement, ({"finding": old, "superseded_by": new} for old, new in successors.items()))

    def _extend_spans(
        self, run: RunRow, findings: Mapping[Key, _OpenFinding], outcomes: Mapping[Key, Outcome]
    ) -> None:
        """`findings` are those that the run reports. The span of any other ends."""
        ending, applied = self._open_spans()
        beginning, survivors = [], []
        for key, outcome in outcomes.items():
            finding, diagnosis = findings[key], outcome.diagnosis
            if diagnosis.action is None:
                continue
            span = _OpenSpan(diagnosis.action, diagnosis.attributes)
            survived = diagnosis.applies_survived > finding.last.applies_survived
            # A span has room for one apply, so each further one begins another.
            if ending.get(finding.id) == span and not (survived and finding.id in applied):
                del ending[finding.id]
            else:
                beginning.append((finding.id, span))
            if survived:
                survivors.append(finding.id)
        self._write(_UPDATE_OPEN_SPAN.values(last_seq=run.seq - 1), _for_each(ending))
        self._write(
            insert(SpanRow).values(workspace_id=self._workspace.id, first_seq=run.seq),
            ({"finding_id": finding_id, **span._asdict()} for finding_id, span in beginning),
        )
        self._write(_UPDATE_OPEN_SPAN.values(applied_seq=run.seq), _for_each(survivors))

    def _open_spans(self) -> tuple[dict[int, _OpenSpan], set[int]]:
        """By finding, and the findings whose span holds an apply."""
        columns = col(SpanRow.finding_id), col(SpanRow.action), col(SpanRow.attributes)
        query = select(*columns, col(SpanRow.applied_seq)).where(
            col(SpanRow.workspace_id) == self._workspace.id, _LASTS
        )
        rows = self._session.connection().execute(query).all()
        spans = {row.finding_id: _OpenSpan(row.action, row.attributes) for row in rows}
        return spans, {row.finding_id for row in rows if row.applied_seq}

    def _carry_silences(self, still_open: Mapping[Key, _OpenFinding]) -> None:
        """A silence moves with its finding, and ends with it: the next one may be a real change."""
        addresses = {finding.id: key.address for key, finding in still_open.items()}
        was_at: dict[str, list[_OpenFinding]] = {}
        for key, finding in self._findings.items():
            was_at.setdefault(key.address, []).append(finding)
        for silence in silences.of_workspace(self._session, self._workspace.id):
            here = was_at.get(silence.address, [])
            # Where deposed objects share an address, its action tells which it is for.
            muted = [finding for finding in here if finding.last.action == silence.action] or here
            if now_at := [addresses[finding.id] for finding in muted if finding.id in addresses]:
                silence.address = now_at[0]
            else:
                silences.remove(self._session, silence)

    def _latest(self, key: Key, outcome: Outcome) -> _Values:
        """The columns that every run of a finding writes."""
        return {
            "address": key.address,
            "deposed": key.deposed,
            "diagnosis": outcome.diagnosis,
            "memory": outcome.memory,
            "group_id": outcome.group.id(self._workspace.name),
        }

    def _write(self, statement: Executable, rows: Iterator[_Values]) -> None:
        while batch := list(islice(rows, _BATCH)):
            self._session.connection().execute(statement, batch)


def _for_each(finding_ids: Iterable[int]) -> Iterator[_Values]:
    return ({"finding": finding_id} for finding_id in finding_ids)
