"""Observations: points that were proposed or run, and their results."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from enum import StrEnum
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection, Text, bindparam, func, select, type_coerce, update

from asktell.store.backends import backend_of
from asktell.store.bulk import insert_columns
from asktell.store.driver import Prepared, Row
from asktell.store.paging import following
from asktell.store.tables import observations as table

Point = dict[str, Any]

# Both databases limit the bound values of a statement.
IDS_PER_QUERY = 5000
ROWS_PER_STEP = 100


class Status(StrEnum):
    APPROXIMATED = "approximated"
    MEASURED = "measured"
    FAILED = "failed"
    CANCELLED = "cancelled"
    EXPIRED = "expired"
    EXCLUDED = "excluded"


@dataclass(frozen=True, slots=True, kw_only=True)
class Observation:
    #: 0 until it is stored.
    id: int = 0
    status: Status
    parameters: Point
    suggested: Point = field(default_factory=dict)
    values: dict[str, float] = field(default_factory=dict)
    std: dict[str, float] = field(default_factory=dict)
    predicted: dict[str, dict[str, float]] = field(default_factory=dict)
    #: The values and statuses that corrections found, so that a resent tell undoes none.
    reviewed: dict[str, list[float]] = field(default_factory=dict)
    source: str
    client: str = ""
    note: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    created_at: datetime
    #: When an ask last returned it. Expiry counts from here.
    offered_at: datetime | None = None
    told_at: datetime | None = None


_FIELDS = [column.name for column in fields(Observation)]
_MINE = table.c.experiment_id == bindparam("experiment")
_ROWS = select(*(table.c[name] for name in _FIELDS)).where(_MINE)
_WAITING = _ROWS.where(table.c.status == Status.APPROXIMATED.value).order_by(table.c.id)
_MODELLED = ("id", "status", "parameters", "suggested", "values", "std")

_BY_ID = Prepared(_ROWS.where(table.c.id == bindparam("wanted")))
_PENDING = Prepared(_WAITING)
_PENDING_FOR = Prepared(_WAITING.where(table.c.client == bindparam("client")))
_OVERDUE = Prepared(_WAITING.where(table.c.offered_at <= bindparam("cutoff")))
_CHANGED = Prepared(
    select(*table.c[_MODELLED]).where(_MINE, table.c.revision > bindparam("revision"))
)
_UPDATE = Prepared(update(table).where(table.c.id == bindparam("wanted")))


def _read(rows: Iterable[Row]) -> list[Observation]:
    found = []
    for row in rows:
        record = dict(zip(_FIELDS, row, strict=True))
        record["status"] = Status(record["status"])
        found.append(Observation(**record))
    return found


def by_id(
    connection: Connection, experiment_id: int, ids: Collection[int]
) -> dict[int, Observation]:
    wanted, mine = list(ids), {"experiment": experiment_id}
    found: list[Observation] = []
    for start in range(0, len(wanted), IDS_PER_QUERY):
        some = wanted[start : start + IDS_PER_QUERY]
        # The usual single id avoids an IN list, which is compiled afresh each time.
        if len(some) == 1:
            found += _read(_BY_ID.rows(connection, mine | {"wanted": some[0]}))
        else:
            found += _read(connection.execute(_ROWS.where(table.c.id.in_(some)), mine))
    return {observation.id: observation for observation in found}


def in_order(connection: Connection, experiment_id: int, ids: Sequence[int]) -> list[Observation]:
    """Those of these ids that exist, in the order given."""
    rows = by_id(connection, experiment_id, ids)
    return [rows[number] for number in ids if number in rows]


def pending(
    connection: Connection, experiment_id: int, client: str | None = None
) -> list[Observation]:
    """Oldest first."""
    if client is None:
        return _read(_PENDING.rows(connection, {"experiment": experiment_id}))
    return _read(_PENDING_FOR.rows(connection, {"experiment": experiment_id, "client": client}))


def overdue(connection: Connection, experiment_id: int, cutoff: datetime) -> list[Observation]:
    return _read(_OVERDUE.rows(connection, {"experiment": experiment_id, "cutoff": cutoff}))


def changed_since(connection: Connection, experiment_id: int, revision: int) -> Iterator[list[Row]]:
    """What a model needs of the rows written after `revision`, some at a time, in no order."""
    return _CHANGED.batches(connection, {"experiment": experiment_id, "revision": revision})


def page(
    connection: Connection,
    experiment_id: int,
    *,
    after: int = 0,
    limit: int | None = None,
    newest_first: bool = False,
    statuses: Collection[Status] = (),
    client: str | None = None,
    missing: str | None = None,
) -> list[Observation]:
    """In id order. `missing` names an outcome that the rows must lack."""
    query = following(_ROWS, table.c.id, after, newest_first).limit(limit)
    if statuses:
        query = query.where(table.c.status.in_([status.value for status in statuses]))
    if client is not None:
        query = query.where(table.c.client == client)
    if missing is not None:
        # Exact, as the column maps identifiers to numbers. LIKE would ignore case on SQLite.
        text = type_coerce(table.c["values"], Text)
        query = query.where(func.replace(text, f'"{missing}":', "") == text)
    return _read(connection.execute(query, {"experiment": experiment_id}).all())


def each(connection: Connection, experiment_id: int) -> Iterator[Observation]:
    """All of them in id order, for a search that will likely stop early."""
    after = 0
    while rows := page(connection, experiment_id, after=after, limit=ROWS_PER_STEP):
        yield from rows
        after = rows[-1].id


def counts(connection: Connection, experiment_ids: Sequence[int]) -> dict[int, dict[str, int]]:
    """How many observations each experiment has of every status."""
    totals = {owner: {status.value: 0 for status in Status} for owner in experiment_ids}
    groups = (table.c.experiment_id, table.c.status)
    query = select(*groups, func.count()).where(groups[0].in_(experiment_ids)).group_by(*groups)
    for owner, status, count in connection.execute(query):
        totals[owner][status] = count
    return totals


def _columns(row: Observation, revision: int) -> dict[str, Any]:
    columns = {name: getattr(row, name) for name in _FIELDS if name != "id"}
    return {**columns, "status": row.status.value, "revision": revision}


def reserve_ids(connection: Connection, count: int) -> Sequence[int]:
    """For rows to add in this transaction."""
    return backend_of(connection).reserve_ids(connection, table, count)


def add(
    connection: Connection, experiment_id: int, revision: int, rows: Sequence[Observation]
) -> None:
    columns: dict[str, Iterable[Any]] = {name: map(attrgetter(name), rows) for name in _FIELDS}
    columns["status"] = map(str, columns["status"])
    columns |= {"experiment_id": [experiment_id] * len(rows), "revision": [revision] * len(rows)}
    insert_columns(connection, table, columns)


def replace(connection: Connection, revision: int, rows: Sequence[Observation]) -> None:
    _UPDATE.run(connection, *({"wanted": row.id, **_columns(row, revision)} for row in rows))
