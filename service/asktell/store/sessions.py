"""Browser sessions, and the links that start them. Only a digest of each token is stored."""

from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, and_, delete, insert, select

from asktell.store.columns import now
from asktell.store.tables import sessions as table


@dataclass(frozen=True, slots=True)
class Session:
    """Its fields are the table's columns, in order."""

    digest: str
    kind: str
    #: None for the key in the server's settings, to which `seal` ties the session instead.
    key_id: int | None
    seal: str
    expires_at: datetime


def _live(digest: str, kind: str) -> ColumnElement[bool]:
    return and_(table.c.digest == digest, table.c.kind == kind, table.c.expires_at > now())


def add(connection: Connection, session: Session) -> None:
    connection.execute(delete(table).where(table.c.expires_at <= now()))
    connection.execute(insert(table).values(asdict(session)))


def find(connection: Connection, digest: str, kind: str) -> Session | None:
    row = connection.execute(select(table).where(_live(digest, kind))).first()
    return Session(*row) if row else None


def take(connection: Connection, digest: str, kind: str) -> Session | None:
    """Removes it. Of several processes that try at once, one gets it."""
    row = connection.execute(delete(table).where(_live(digest, kind)).returning(table)).first()
    return Session(*row) if row else None
