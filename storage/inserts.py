"""Inserts that two processes may race for."""

from collections.abc import Mapping, Sequence

from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import Session, SQLModel


def insert_if_absent(session: Session, row: SQLModel) -> None:
    insert_variants(session, row, [{}])


def insert_variants(session: Session, template: SQLModel, variants: Sequence[Mapping[str, object]]) -> None:
    """A copy of the template with each set of columns changed, unless that row is there already."""
    if variants:
        insert = sqlite.insert if session.get_bind().dialect.name == "sqlite" else postgresql.insert
        values = {name: getattr(template, name) for name in type(template).model_fields if name != "id"}
        rows = [{**values, **variant} for variant in variants]
        session.connection().execute(insert(type(template)).on_conflict_do_nothing(), rows)
