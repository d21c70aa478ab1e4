"""One resource over time, with equal runs folded into spans."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import groupby

from tfwatch.plans.history import Edit
from tfwatch.storage import findings, runs
from tfwatch.storage.database import Session
from tfwatch.storage.findings import Span
from tfwatch.storage.runs import Run
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.lookup import find_resources, find_workspace
from tfwatch.watch.phrases import came_back, short_commit
from tfwatch.watch.queries.spans import UNKNOWN, Piece, pieces
from tfwatch.watch.views import FindingView, History, SpanView
from tfwatch.watch.watcher import Watcher


def history(watcher: Watcher, resource: str, workspace: str | None, since: datetime | None) -> History:
    spans: list[SpanView] = []
    with watcher.database.reading() as session:
        resources = find_resources(session, resource, workspace, watcher.mask)
        for name, found in groupby(resources, lambda each: each.workspace):
            row = find_workspace(session, name)
            if first_seq := runs.first_seq(session, row.id, since):
                spans += spans_of(session, row, [each.address for each in found], first_seq)
    return History(spans=sorted(spans, key=lambda span: span.to, reverse=True))


def history_of(watcher: Watcher, finding: FindingView) -> list[SpanView]:
    """Of the finding's own object, which may be a deposed one, over every run that is kept."""
    with watcher.database.reading() as session:
        workspace = find_workspace(session, finding.workspace)
        first_seq = runs.first_seq(session, workspace.id)
        spans = spans_of(session, workspace, [finding.address], first_seq) if first_seq else []
    return [span for span in spans if span.deposed == finding.deposed]


def spans_of(
    session: Session, workspace: WorkspaceRow, addresses: list[str], first_seq: int
) -> list[SpanView]:
    """For each address, newest first, from the run `first_seq` on."""
    stretches = runs.inconclusive(session, workspace.id, first_seq)
    laid = [
        (address, deposed, piece)
        for address, deposed, spans in _objects(session, workspace, addresses, first_seq)
        for piece in reversed(pieces(spans, stretches, first_seq, workspace.last_seq))
        if piece.span or not deposed  # A deposed object has no life before or after its spans.
    ]
    ends = runs.by_seq(session, workspace.id, {seq for *_, p in laid for seq in (p.first_seq, p.last_seq)})
    opened = findings.by_ids(session, [piece.opens for *_, piece in laid if piece.opens])
    edits: dict[int | None, Edit | None] = {each.id: each.diagnosis.began_with for each in opened}
    return [
        _view(workspace, address, deposed, piece, ends, edits.get(piece.opens))
        for address, deposed, piece in laid
    ]


def _objects(
    session: Session, workspace: WorkspaceRow, addresses: list[str], first_seq: int
) -> Iterator[tuple[str, str | None, list[Span]]]:
    objects: dict[str, dict[str | None, list[Span]]] = {address: {None: []} for address in addresses}
    only = addresses[0] if len(addresses) == 1 else None
    for span in findings.spans(session, workspace.id, first_seq, workspace.last_seq, only):
        if span.address in objects:
            objects[span.address].setdefault(span.deposed, []).append(span)
    for address, by_deposed in objects.items():
        for deposed, spans in by_deposed.items():
            yield address, deposed, spans


def _view(
    workspace: WorkspaceRow,
    address: str,
    deposed: str | None,
    piece: Piece,
    ends: Mapping[int, Run],
    began_with: Edit | None,
) -> SpanView:
    first, last = ends[piece.first_seq], ends[piece.last_seq]
    subject = first.context.subject if first.context else None
    return SpanView(
        workspace=workspace.name,
        address=address,
        deposed=deposed,
        start=first.row.at,
        to=last.row.at,
        runs=piece.last_seq - piece.first_seq + 1,
        action=piece.action,
        attributes=piece.span.row.attributes if piece.span else (),
        current=piece.last_seq == workspace.last_seq,
        commit=first.context and first.context.commit,
        subject=subject,
        note=_note(piece, subject, began_with),
    )


def _note(piece: Piece, subject: str | None, began_with: Edit | None) -> str:
    if piece.action == UNKNOWN:
        return "plan failed" if piece.failed else "left out of a partial plan"
    if piece.span is None:
        return ""
    span, notes = piece.span.row, []
    if began_with:  # The commit that was planned may be any later one.
        notes.append(f'first seen; began with {short_commit(began_with.id)} "{began_with.subject}"')
    elif piece.opens:
        notes.append(f'first seen: "{subject}"' if subject else "first seen")
    elif piece.first_seq == span.first_seq and span.attributes:
        notes.append(f"because of {', '.join(span.attributes)}")
    if piece.applied:
        notes.append(came_back(len(piece.applied)))
    return "; ".join(notes)
