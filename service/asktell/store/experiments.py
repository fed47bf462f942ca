"""An experiment's row, which is also the lock that every write to the experiment takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from asktell.store.columns import now
from asktell.store.database import locked_rows
from asktell.store.driver import Prepared
from asktell.store.tables import experiments as table


@dataclass(frozen=True, slots=True)
class Experiment:
    """Its fields are the table's columns, in order."""

    id: int
    name: str
    #: The present definition as JSON text, which caches use as their key.
    definition: str
    #: Digests of the request that created it, to recognise a repeat after amendments.
    original: dict[str, str]
    #: Rises with every commit that writes to it. Changed observations are stamped with it.
    revision: int
    #: The revision at which points were last proposed.
    ask_revision: int
    observation_count: int
    pool_size: int
    #: What the engine keeps from one ask for the next.
    memory: dict[str, Any]
    created_at: datetime


_FIND = Prepared(select(table).where(table.c.name == bindparam("wanted")))
_LOCK = Prepared(
    update(table)
    .where(table.c.name == bindparam("wanted"))
    .values(revision=table.c.revision + 1)
    .returning(table)
)
_UPDATE = Prepared(update(table).where(table.c.id == bindparam("wanted")))


def find(connection: Connection, name: str) -> Experiment | None:
    row = _FIND.first(connection, {"wanted": name})
    return Experiment(*row) if row else None


def lock(connection: Connection, name: str) -> Experiment | None:
    """Starts the next revision. Revisions commit in order, as the row stays locked until then."""
    if row := _LOCK.first(connection, {"wanted": name}):
        locked_rows(connection)[name] = Experiment(*row)
    return held(connection, name)


def held(connection: Connection, name: str) -> Experiment | None:
    """The row, if this transaction has locked it and not changed it since."""
    return locked_rows(connection).get(name)


def add(connection: Connection, name: str, definition: str, original: dict[str, str]) -> bool:
    """False if the name is taken."""
    statement = insert(table).values(
        name=name,
        definition=definition,
        original=original,
        revision=0,
        ask_revision=0,
        observation_count=0,
        pool_size=0,
        memory={},
        created_at=now(),
    )
    connection.exec_driver_sql("SAVEPOINT naming")
    try:
        connection.execute(statement)
    except IntegrityError:
        connection.exec_driver_sql("ROLLBACK TO SAVEPOINT naming")
        return False
    return True


def change(connection: Connection, experiment_id: int, **columns: Any) -> None:
    locked_rows(connection).clear()
    _UPDATE.run(connection, {"wanted": experiment_id, **columns})


def remove(connection: Connection, experiment_id: int) -> None:
    locked_rows(connection).clear()
    connection.execute(delete(table).where(table.c.id == experiment_id))


def page(connection: Connection, names: Sequence[str], after: int, limit: int) -> list[Experiment]:
    """In order of creation; only those in `names`, unless it is empty."""
    query = select(table).where(table.c.id > after).order_by(table.c.id).limit(limit)
    if names:
        query = query.where(table.c.name.in_(names))
    return [Experiment(*row) for row in connection.execute(query)]
