"""The log of every change to an experiment. It is only ever appended to."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from operator import itemgetter
from typing import Any, TypedDict, cast

from sqlalchemy import Connection, select

from asktell.store.bulk import insert_columns
from asktell.store.paging import following
from asktell.store.tables import history as table


class Entry(TypedDict):
    at: datetime
    #: The name of the API key, and its id unless the server's own configuration made the change.
    key: str
    key_id: int | None
    client: str
    action: str
    observation_id: int | None
    before: dict[str, Any]
    after: dict[str, Any]
    reason: str


class StoredEntry(Entry):
    id: int


def add(connection: Connection, experiment_id: int, entries: Sequence[Entry]) -> None:
    columns: dict[str, Iterable[Any]] = {
        name: map(itemgetter(name), entries) for name in Entry.__annotations__
    }
    insert_columns(connection, table, columns | {"experiment_id": [experiment_id] * len(entries)})


def page(
    connection: Connection,
    experiment_id: int,
    *,
    after: int = 0,
    limit: int | None = None,
    action: str | None = None,
    observation_id: int | None = None,
    newest_first: bool = False,
) -> list[StoredEntry]:
    query = select(table).where(table.c.experiment_id == experiment_id)
    if action is not None:
        query = query.where(table.c.action == action)
    if observation_id is not None:
        query = query.where(table.c.observation_id == observation_id)
    query = following(query, table.c.id, after, newest_first)
    rows, names = connection.execute(query.limit(limit)).all(), table.c.keys()
    return [cast(StoredEntry, dict(zip(names, row, strict=True))) for row in rows]
