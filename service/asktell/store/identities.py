"""Observations' ids after a restore: kept where they are free, and never given out again."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Connection, func, select

from asktell.store.backends import backend_of
from asktell.store.columns import now
from asktell.store.observations import IDS_PER_QUERY
from asktell.store.tables import history
from asktell.store.tables import observations as table

LEAST_ID_JUMP = 10_000_000
# Far above any lab's lasting rate, so that restoring one backup twice reuses no id either.
ID_JUMP_PER_SECOND = 10
# One odd export must not push the counter past the 15 digits that a spreadsheet keeps.
LARGEST_KEPT_ID = 10**14


def stop_numbering(connection: Connection) -> None:
    """Until this transaction ends, no other gives out ids. Reads go on."""
    backend_of(connection).exclude_other_edits(connection)


def keep_or_renumber(connection: Connection, wanted: Sequence[int]) -> dict[int, int]:
    """From each wanted id to the one to insert. Call `stop_numbering` first."""
    backend = backend_of(connection)
    taken = {number for number in wanted if number > LARGEST_KEPT_ID}
    for start in range(0, len(wanted), IDS_PER_QUERY):
        some = wanted[start : start + IDS_PER_QUERY]
        taken.update(connection.scalars(select(table.c.id).where(table.c.id.in_(some))))
    kept = {number: number for number in wanted if number not in taken}
    # The old server may have given out more ids after the export. Those must get a 404 here.
    if kept and (last := max(kept) + LEAST_ID_JUMP) > backend.last_id(connection, table):
        backend.skip_ids(connection, table, last)
    fresh = backend.reserve_ids(connection, table, len(taken))
    return kept | dict(zip(sorted(taken), fresh, strict=True))


def skip_observation_ids(connection: Connection) -> int:
    """After a restore, rigs may hold ids that it lacks. They must get a 404, not another row."""
    backend = backend_of(connection)
    latest = connection.scalar(select(func.max(history.c.at))) or now()
    age = max(now() - latest, timedelta()).total_seconds()
    last = backend.last_id(connection, table)
    last += LEAST_ID_JUMP + int(ID_JUMP_PER_SECOND * age)
    backend.skip_ids(connection, table, last)
    return last + 1
