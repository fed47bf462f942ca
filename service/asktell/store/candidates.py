"""The pool of candidates. It only grows, so a reader fetches just the part that it lacks."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, insert, select, update

from asktell.store.observations import Point
from asktell.store.tables import candidate_chunks as table

CHUNK_SIZE = 10_000


def add(connection: Connection, experiment_id: int, start: int, points: Sequence[Point]) -> None:
    """Appends to a pool that holds `start` candidates."""
    for offset in range(0, len(points), CHUNK_SIZE):
        chunk = {"start": start + offset, "points": points[offset : offset + CHUNK_SIZE]}
        connection.execute(insert(table), {"experiment_id": experiment_id, **chunk})


def chunks(
    connection: Connection, experiment_id: int, start: int, stop: int
) -> Iterator[list[Point]]:
    """The candidates that were added while the pool grew from size `start` to size `stop`."""
    query = select(table.c.points).where(table.c.experiment_id == experiment_id)
    while start < stop and (points := connection.scalar(query.where(table.c.start == start))):
        yield points
        start += len(points)


def backfill(connection: Connection, experiment_id: int, size: int, values: Point) -> None:
    """Gives every candidate these values of new parameters."""
    start = 0
    for points in chunks(connection, experiment_id, 0, size):
        connection.execute(
            update(table).where(table.c.experiment_id == experiment_id, table.c.start == start),
            {"points": [{**point, **values} for point in points]},
        )
        start += len(points)
