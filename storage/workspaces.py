"""Statements about workspaces."""

from collections.abc import Collection, Mapping, Sequence

from sqlmodel import Session, col, select

from tfwatch.storage import locks
from tfwatch.storage.inserts import insert_if_absent, insert_variants
from tfwatch.storage.tables import WorkspaceRow


def named(session: Session, name: str) -> WorkspaceRow | None:
    return session.exec(select(WorkspaceRow).where(WorkspaceRow.name == name)).first()


def names(session: Session) -> Sequence[str]:
    return session.exec(select(WorkspaceRow.name)).all()


def every(session: Session, only: Collection[str] | None = None) -> Sequence[WorkspaceRow]:
    """Retired ones too, in order of name."""
    query = select(WorkspaceRow)
    if only is not None:
        query = query.where(col(WorkspaceRow.name).in_(only))
    return sorted(session.exec(query), key=lambda workspace: workspace.name)


def lock_if_known(session: Session, name: str) -> WorkspaceRow | None:
    """The workspace, held against other writers until the transaction ends."""
    query = select(WorkspaceRow).where(WorkspaceRow.name == name).with_for_update()
    return session.exec(query.execution_options(populate_existing=True)).first()


def lock(session: Session, name: str, origin: str) -> WorkspaceRow:
    """The same, created if need be."""
    while not (workspace := lock_if_known(session, name)):
        insert_if_absent(session, WorkspaceRow(name=name, origin=origin))
    return workspace


def insert(session: Session, workspace: WorkspaceRow) -> WorkspaceRow:
    """Its name may be one that another has given up in this transaction."""
    session.flush()
    session.add(workspace)
    session.flush()
    return workspace


def add(session: Session, described: Sequence[Mapping[str, object]]) -> None:
    """A workspace with each of these sets of columns, unless it has a namesake already."""
    insert_variants(session, WorkspaceRow(name="", origin=""), described)


def lock_list(session: Session) -> None:
    """Hold the list of workspaces against others who would add to it, until the transaction ends."""
    locks.hold(session, "roster")  # Earlier releases take it under this name.


def by_id_if_known(session: Session, workspace_id: int) -> WorkspaceRow | None:
    return session.get(WorkspaceRow, workspace_id)


def by_id(session: Session, workspace_id: int) -> WorkspaceRow:
    return session.get_one(WorkspaceRow, workspace_id)


def by_ids(session: Session, ids: Collection[int]) -> dict[int, WorkspaceRow]:
    return {row.id: row for row in session.exec(select(WorkspaceRow).where(col(WorkspaceRow.id).in_(ids)))}
