"""API keys. Only a digest of each is stored, and a revoked one stays, as the history names it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, bindparam, func, insert, select, update

from asktell.store.columns import UtcTime, now
from asktell.store.driver import Prepared
from asktell.store.tables import api_keys as table


@dataclass(frozen=True, slots=True)
class Key:
    """Its fields are the table's columns, in order."""

    id: int
    name: str
    digest: str
    role: str
    #: The names of the experiments that it may touch. Empty means all.
    experiments: list[str]
    created_at: datetime
    revoked_at: datetime | None


_FIND = Prepared(select(table).where(table.c.digest == bindparam("digest")))


def find(connection: Connection, digest: str) -> Key | None:
    row = _FIND.first(connection, {"digest": digest})
    return Key(*row) if row else None


def by_id(connection: Connection, key_id: int) -> Key | None:
    row = connection.execute(select(table).where(table.c.id == key_id)).first()
    return Key(*row) if row else None


def add(
    connection: Connection, name: str, digest: str, role: str, experiments: Sequence[str]
) -> Key:
    statement = insert(table).values(
        name=name, digest=digest, role=role, experiments=experiments, created_at=now()
    )
    return Key(*connection.execute(statement.returning(*table.c)).one())


def revoke(connection: Connection, key_id: int) -> Key | None:
    first_revoked = func.coalesce(table.c.revoked_at, bindparam("now", now(), UtcTime))
    statement = update(table).where(table.c.id == key_id).values(revoked_at=first_revoked)
    row = connection.execute(statement.returning(*table.c)).first()
    return Key(*row) if row else None


def page(connection: Connection, after: int, limit: int) -> list[Key]:
    query = select(table).where(table.c.id > after).order_by(table.c.id).limit(limit)
    return [Key(*row) for row in connection.execute(query)]
