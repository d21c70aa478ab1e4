"""An insert that two processes may race for."""

from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import Session, SQLModel


def insert_if_absent(session: Session, row: SQLModel) -> None:
    insert = sqlite.insert if session.get_bind().dialect.name == "sqlite" else postgresql.insert
    values = {name: getattr(row, name) for name in type(row).model_fields if name != "id"}
    session.exec(insert(type(row)).values(values).on_conflict_do_nothing())
