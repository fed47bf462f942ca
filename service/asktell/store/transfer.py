"""Backups, restores and moves between databases."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, func, insert, select

from asktell.store import tables
from asktell.store.backends import Sqlite, backend_of
from asktell.store.database import Database
from asktell.store.errors import StoreError, UnusableDatabase
from asktell.store.identities import skip_observation_ids
from asktell.store.schema import is_current, open_database

ROWS_PER_INSERT = 1000


def back_up(source: Database, destination: Path) -> None:
    """Copies a SQLite database as of one moment, while servers go on writing to it."""
    if not isinstance(source.backend, Sqlite):
        raise UnusableDatabase("The source must be a SQLite database. For Postgres, use pg_dump.")
    if not source.backend.path.is_file():
        raise UnusableDatabase(f"There is no database at {source.backend.path}.")
    if destination.exists():
        raise StoreError(f"{destination} exists already, and was left untouched.")
    # The copy gets its name only when it is whole, checked and on disk.
    with TemporaryDirectory(dir=destination.parent) as folder:
        partial = Path(folder, "partial.db")
        partial.touch(mode=0o600)
        with source.connect() as connection:
            is_current(connection)
            connection.exec_driver_sql("VACUUM INTO ?", (str(partial),))
        with closing(sqlite3.connect(partial)) as copy:
            verdict = copy.execute("PRAGMA integrity_check").fetchone()[0]
        if verdict != "ok":
            raise StoreError(f"The database is damaged: {verdict}")
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.rename(destination)


def copy(source: Database, target: Database) -> dict[str, int]:
    """Fills an empty database from a SQLite one, all or nothing. Returns the rows by table.

    The source is left as it is, even if its schema is older. Since it may have given out ids
    after this moment, the target's start far ahead.
    """
    with TemporaryDirectory() as folder:
        frozen = Path(folder, "frozen.db")
        back_up(source, frozen)
        with closing(open_database(f"sqlite:///{frozen}")) as copied, copied.connect() as reader:
            return target.write(lambda writer: _copy_tables(reader, target, writer))


def _copy_tables(reader: Connection, target: Database, writer: Connection) -> dict[str, int]:
    # Keys too: merging two sets of them would leave the history naming the wrong ones.
    for table in (tables.experiments, tables.api_keys):
        if writer.scalar(select(func.count()).select_from(table)):
            raise StoreError(
                f"{target} is in use, and was left untouched. Give a new or empty database: "
                "stop the server and move the SQLite file away, or use another URL."
            )
    counts = {}
    for table in tables.metadata.sorted_tables:
        counts[table.name] = 0
        for rows in reader.execute(select(table)).mappings().partitions(ROWS_PER_INSERT):
            writer.execute(insert(table), [dict(row) for row in rows])
            counts[table.name] += len(rows)
        if table.autoincrement_column is not None:
            last = max(backend_of(each).last_id(each, table) for each in (reader, writer))
            if last:
                target.backend.skip_ids(writer, table, last)
    skip_observation_ids(writer)
    return counts
