"""Fills a database with copies of its one experiment, far faster than tells could."""

from contextlib import closing

from sqlalchemy import Connection, Table, func, insert, literal, select

from asktell.store import tables
from asktell.store.database import Database


def multiply(database_url: str, experiments: int) -> int:
    """Returns the number of observations that the database then holds."""
    with closing(Database(database_url)) as database, database.connect() as connection:
        original = dict(connection.execute(select(tables.experiments)).mappings().one())
        number = original.pop("id")
        copies = [original | {"name": f"copy-{i}"} for i in range(1, experiments)]
        connection.execute(insert(tables.experiments), copies)
        for table in (tables.observations, tables.history):
            _copy_rows(connection, table, number)
        # The housekeeping that would have kept pace, had the rows come over months.
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        else:
            connection.exec_driver_sql("VACUUM ANALYZE")
            connection.exec_driver_sql("CHECKPOINT")
        return connection.scalar(select(func.count()).select_from(tables.observations))


def _copy_rows(connection: Connection, table: Table, original: int) -> None:
    owner = tables.experiments.c.id
    copied = [column for column in table.c if column.name not in ("id", "experiment_id")]
    rows = (
        select(owner, *copied)
        .join_from(tables.experiments, table, literal(True))
        .where(owner != original, table.c.experiment_id == original)
    )
    connection.execute(insert(table).from_select([table.c.experiment_id, *copied], rows))
