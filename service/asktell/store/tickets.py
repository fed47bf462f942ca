"""A first-come queue of processes for each experiment. A ticket lapses unless it is renewed."""

from datetime import timedelta

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from asktell.store.columns import now
from asktell.store.driver import Prepared
from asktell.store.tables import tickets as table

LIFETIME = timedelta(seconds=3)

_FIRST = Prepared(
    select(func.min(table.c.id)).where(
        table.c.experiment_id == bindparam("experiment"), table.c.expires_at > bindparam("now")
    )
)


def first(connection: Connection, experiment_id: int) -> int | None:
    """The ticket whose turn it is."""
    ticket: int | None = _FIRST.rows(connection, {"experiment": experiment_id, "now": now()})[0][0]
    return ticket


def take(connection: Connection, experiment_id: int) -> int:
    lapsed = (table.c.experiment_id == experiment_id, table.c.expires_at <= now())
    connection.execute(delete(table).where(*lapsed))
    row = {"experiment_id": experiment_id, "expires_at": now() + LIFETIME}
    return int(connection.execute(insert(table).returning(table.c.id), row).scalar_one())


def renew(connection: Connection, ticket: int) -> None:
    connection.execute(update(table).where(table.c.id == ticket), {"expires_at": now() + LIFETIME})


def give_up(connection: Connection, ticket: int) -> None:
    connection.execute(delete(table).where(table.c.id == ticket))
