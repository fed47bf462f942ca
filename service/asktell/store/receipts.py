"""First replies to requests with an idempotency key, written in the same transaction as they."""

from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select

from asktell.store.columns import now
from asktell.store.driver import Prepared
from asktell.store.tables import receipts as table

LIFETIME = timedelta(days=7)


class Receipt(NamedTuple):
    request_digest: str
    reply: Any


_FIND = Prepared(
    select(table.c.request_digest, table.c.reply).where(
        table.c.scope == bindparam("scope"), table.c.created_at > bindparam("cutoff")
    )
)
_PURGE = Prepared(
    delete(table).where(
        table.c.experiment_id == bindparam("experiment"), table.c.created_at <= bindparam("cutoff")
    )
)
_INSERT = Prepared(insert(table))


def find(connection: Connection, scope: str) -> Receipt | None:
    row = _FIND.first(connection, {"scope": scope, "cutoff": now() - LIFETIME})
    return Receipt(*row) if row else None


def add(connection: Connection, experiment_id: int, scope: str, receipt: Receipt) -> None:
    """Also drops the experiment's lapsed receipts, one of which may have had this scope."""
    moment = now()
    _PURGE.run(connection, {"experiment": experiment_id, "cutoff": moment - LIFETIME})
    row = {"scope": scope, "experiment_id": experiment_id, "created_at": moment}
    _INSERT.run(connection, {**row, **receipt._asdict()})
