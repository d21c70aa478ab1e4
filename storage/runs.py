"""Statements about runs and their contexts."""

import hashlib
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec
from sqlalchemy import ColumnElement, func, text
from sqlmodel import Session, col, select

from tfwatch.storage.inserts import insert_if_absent
from tfwatch.storage.tables import INCONCLUSIVE, ContextRow, RunRow, WorkspaceRow

LARGEST_ID = 2**63 - 1
MAX_PARAMETERS = 10_000


class Run(NamedTuple):
    row: RunRow
    workspace: str
    context: ContextRow | None


class Stretch(NamedTuple):
    """Consecutive runs that failed, or consecutive partial ones."""

    first_seq: int
    last_seq: int
    failed: bool


_RUNS = select(RunRow, WorkspaceRow.name, ContextRow).join_from(RunRow, WorkspaceRow).outerjoin(ContextRow)


def add(session: Session, run: RunRow, context: ContextRow | None) -> None:
    run.context_id = _stored(session, context) if context else None
    session.add(run)
    session.flush()


def _stored(session: Session, context: ContextRow) -> int:
    facts = {name: getattr(context, name) for name in ContextRow.model_fields if name not in ("id", "digest")}
    context.digest = hashlib.sha256(msgspec.json.encode(facts, order="sorted")).hexdigest()[:32]
    # The shared lock keeps pruning from taking the context before this run refers to it.
    query = select(ContextRow.id).where(ContextRow.digest == context.digest).with_for_update(read=True)
    if (known := session.exec(query).first()) is not None:
        return known
    insert_if_absent(session, context)
    return session.exec(query).one()


def by_id(session: Session, run_id: int) -> Run | None:
    found = session.exec(_RUNS.where(RunRow.id == run_id)).first() if 0 < run_id <= LARGEST_ID else None
    return Run(*found) if found else None


def page(session: Session, workspace_id: int | None, before: int | None, limit: int) -> list[Run]:
    """Newest first, from just below the id `before`."""
    if workspace_id is None:
        return _page(session, RunRow.id, before, limit)
    return _page(session, RunRow.seq, before, limit, col(RunRow.workspace_id) == workspace_id)


def page_among(session: Session, workspace_ids: Collection[int], before: int | None, limit: int) -> list[Run]:
    if len(workspace_ids) == 1:  # Its runs are indexed in order.
        return page(session, min(workspace_ids), before, limit)
    return _page(session, RunRow.id, before, limit, col(RunRow.workspace_id).in_(workspace_ids))


def _page(
    session: Session, order: int, before: int | None, limit: int, *where: ColumnElement[bool]
) -> list[Run]:
    query = _RUNS.where(*where).order_by(col(order).desc()).limit(limit)
    if before is not None:
        query = query.where(RunRow.id < min(max(before, 0), LARGEST_ID))
    return [Run(*found) for found in session.exec(query)]


def by_seq(session: Session, workspace_id: int, seqs: Collection[int]) -> dict[int, Run]:
    wanted = sorted(seqs)
    query = _RUNS.where(RunRow.workspace_id == workspace_id)
    return {
        found[0].seq: Run(*found)
        for start in range(0, len(wanted), MAX_PARAMETERS)
        for found in session.exec(query.where(col(RunRow.seq).in_(wanted[start : start + MAX_PARAMETERS])))
    }


def last_linked(session: Session, workspace_id: int, at: datetime | None = None) -> Run | None:
    """The newest that was read from HCP Terraform, or the newest such with that time."""
    where = [col(RunRow.workspace_id) == workspace_id, col(RunRow.url).is_not(None)]
    found = _page(session, RunRow.seq, None, 1, *where, *([col(RunRow.at) == at] if at else []))
    return found[0] if found else None


def first_seq(session: Session, workspace_id: int, since: datetime | None = None) -> int | None:
    """Of the oldest run that is still kept, or of the oldest from `since` on."""
    query = select(RunRow.seq).where(RunRow.workspace_id == workspace_id).order_by(col(RunRow.seq)).limit(1)
    return session.exec(query.where(RunRow.at >= since) if since else query).first()


def inconclusive(session: Session, workspace_id: int, from_seq: int) -> Sequence[Stretch]:
    """The failed and the partial runs, folded by the database: a year of failures is one row."""
    seq, result = col(RunRow.seq), col(RunRow.result)
    island = seq - func.row_number().over(partition_by=result, order_by=seq)
    runs = (
        select(seq, result, island.label("island"))
        .where(RunRow.workspace_id == workspace_id, seq >= from_seq, text(INCONCLUSIVE))
        .subquery()
    )
    query = select(func.min(runs.c.seq), func.max(runs.c.seq), runs.c.result)
    folded = session.exec(query.group_by(runs.c.result, runs.c.island))
    return sorted(Stretch(first, last, result == "failed") for first, last, result in folded)
