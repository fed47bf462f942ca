"""Where SQLite and Postgres differ: connecting, locking, adding rows and housekeeping."""

import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from sqlalchemy import URL, Connection, Table, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, InvalidatePoolError, OperationalError
from sqlalchemy.pool import ConnectionPoolEntry

from asktell.store.driver import Row, cursor_of, run_each
from asktell.store.errors import UnusableDatabase

LOCK_TIMEOUT_SECONDS = 30
IDLE_SECONDS = 0.1
WAL_BYTES = 4 * 2**20
# Fewer rows are inserted sooner than Postgres can start a COPY.
MIN_COPIED_ROWS = 100


class Backend(ABC):
    #: The statement that opens a write transaction.
    begin: str
    #: The one that opens a consistent view, and keeps no writer waiting.
    begin_reading: str
    #: Whether one write transaction shuts out all others.
    single_writer: bool

    def __init__(self, url: URL, **options: Any) -> None:
        self.engine = create_engine(
            url,
            # Reads need no transaction, and writes open their own with `begin`.
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            pool_size=10,
            max_overflow=0,
            pool_timeout=10,
            pool_use_lifo=True,
            execution_options={"backend": self},
            **options,
        )

    @abstractmethod
    @contextmanager
    def migrating(self, connection: Connection) -> Iterator[None]:
        """A transaction for changing the schema, which one process holds at a time."""

    @abstractmethod
    def exclude_other_starts(self, connection: Connection) -> None:
        """Until this write transaction ends, other processes that call this wait."""

    @abstractmethod
    def exclude_other_edits(self, connection: Connection) -> None:
        """Until this write transaction ends, no other changes an experiment. Reads go on."""

    @abstractmethod
    def after_migration(self) -> None:
        """Set-up that must wait until the database is known to be ours."""

    @abstractmethod
    def after_commit(self, connection: Connection) -> None: ...

    @abstractmethod
    def insert(
        self, connection: Connection, table: Table, columns: Sequence[str], rows: Sequence[Row]
    ) -> None:
        """Adds rows in order, the fastest way. Their values are as the driver takes them."""

    @abstractmethod
    def reserve_ids(self, connection: Connection, table: Table, count: int) -> Sequence[int]:
        """Ascending ids that were never used, for rows to insert in this transaction."""

    @abstractmethod
    def last_id(self, connection: Connection, table: Table) -> int:
        """The highest id ever given out, even if its row has been deleted."""

    @abstractmethod
    def skip_ids(self, connection: Connection, table: Table, last: int) -> None:
        """Makes every id up to `last`, which is above `last_id`, count as used."""


class Sqlite(Backend):
    # A transaction that starts by reading fails at once when it comes to write, without waiting.
    begin = "BEGIN IMMEDIATE"
    begin_reading = "BEGIN"
    single_writer = True

    def __init__(self, url: URL) -> None:
        if url.database in (None, "", ":memory:"):
            raise UnusableDatabase("A SQLite URL must name a file, as in sqlite:///lab.db.")
        self.path = Path(str(url.database)).resolve()
        self._wal = Path(f"{self.path}-wal")
        super().__init__(url, connect_args={"timeout": LOCK_TIMEOUT_SECONDS})
        event.listen(self.engine, "connect", self._configure)

    @staticmethod
    def _configure(connection: sqlite3.Connection, _record: object) -> None:
        for pragma in (
            "synchronous = FULL",
            "fullfsync = ON",  # macOS's plain fsync stops at the drive's cache.
            "foreign_keys = ON",
            "temp_store = MEMORY",
            "wal_autocheckpoint = 0",  # See after_commit.
            f"journal_size_limit = {WAL_BYTES}",
        ):
            connection.execute(f"PRAGMA {pragma}")

    @contextmanager
    def migrating(self, connection: Connection) -> Iterator[None]:
        # Alembic alters a table by copying and dropping it, which would cascade to its children.
        connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
        try:
            connection.exec_driver_sql(self.begin)
            yield
            connection.commit()
        finally:
            connection.invalidate()

    def exclude_other_starts(self, connection: Connection) -> None:
        """Any write transaction does."""

    def exclude_other_edits(self, connection: Connection) -> None:
        """Any write transaction does."""

    def after_migration(self) -> None:
        deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
        with self.engine.connect() as connection:
            while True:
                try:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                    return
                except OperationalError as error:
                    # This pragma does not wait for a lock held by another starting process.
                    busy = getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY")
                    if not busy or time.monotonic() > deadline:
                        raise
                    time.sleep(0.02)

    def after_commit(self, connection: Connection) -> None:
        """Folds a long write-ahead log into the file, while holding the write lock.

        Before SQLite 3.51.3, a checkpoint that races with another connection's commit can lose
        that commit (the "WAL-reset bug"). Automatic checkpoints run outside the lock; ours cannot.
        """
        if self._wal.exists() and self._wal.stat().st_size > WAL_BYTES:
            with self.engine.connect() as checkpointer:
                connection.exec_driver_sql(self.begin)
                checkpointer.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)")
                connection.rollback()

    def insert(
        self, connection: Connection, table: Table, columns: Sequence[str], rows: Sequence[Row]
    ) -> None:
        with cursor_of(connection) as cursor:
            run_each(cursor, _insert_sql(table, columns, "?"), rows)

    def reserve_ids(self, connection: Connection, table: Table, count: int) -> Sequence[int]:
        # Inserting the rows moves the counter, and nobody else can write before that.
        first = self.last_id(connection, table) + 1
        return range(first, first + count)

    def last_id(self, connection: Connection, table: Table) -> int:
        with cursor_of(connection) as cursor:
            cursor.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", (table.name,))
            return int(row[0]) if (row := cursor.fetchone()) else 0

    def skip_ids(self, connection: Connection, table: Table, last: int) -> None:
        connection.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (table.name,))
        connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (table.name, last))


class Postgres(Backend):
    # The second timeout frees the locks of a host that vanished without closing its socket.
    begin = (
        "BEGIN ISOLATION LEVEL READ COMMITTED;"
        f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT_SECONDS}s';"
        "SET LOCAL idle_in_transaction_session_timeout = '60s'"
    )
    begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    single_writer = False

    _START_LOCK = int.from_bytes(b"asktell")

    def __init__(self, url: URL) -> None:
        defaults = {
            "application_name": "asktell",
            "client_encoding": "utf8",
            "connect_timeout": "5",
            "keepalives_idle": "10",
            "tcp_user_timeout": "15000",
        }
        url = url.set(drivername="postgresql+psycopg", query={**defaults, **url.query})
        super().__init__(url)
        event.listen(self.engine, "checkout", self._check_if_idle)

    def _check_if_idle(self, connection: Any, record: ConnectionPoolEntry, _proxy: object) -> None:
        """A connection that died overnight must not cost the morning's first result a 503.

        SQLAlchemy's own check would add a round trip to every use, even of a busy connection.
        """
        moment = time.monotonic()
        last_use, record.info["last_use"] = record.info.get("last_use", moment), moment
        if moment - last_use > IDLE_SECONDS:
            try:
                connection.execute("SELECT 1")
            except self.engine.dialect.loaded_dbapi.Error as error:
                raise InvalidatePoolError from error

    @contextmanager
    def migrating(self, connection: Connection) -> Iterator[None]:
        connection.exec_driver_sql("BEGIN ISOLATION LEVEL READ COMMITTED")
        self.exclude_other_starts(connection)
        yield
        connection.commit()

    def exclude_other_starts(self, connection: Connection) -> None:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({self._START_LOCK})")

    def exclude_other_edits(self, connection: Connection) -> None:
        # Every edit starts by locking its experiment's row.
        connection.exec_driver_sql("LOCK TABLE experiments IN EXCLUSIVE MODE")

    def after_migration(self) -> None:
        """Postgres needs no further set-up."""

    def after_commit(self, connection: Connection) -> None:
        """Postgres does its own housekeeping."""

    def insert(
        self, connection: Connection, table: Table, columns: Sequence[str], rows: Sequence[Row]
    ) -> None:
        with cursor_of(connection) as cursor:
            if len(rows) >= MIN_COPIED_ROWS:
                with cursor.copy(f"COPY {_target(table, columns)} FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)
            else:
                run_each(cursor, _insert_sql(table, columns, "%s"), rows)

    def reserve_ids(self, connection: Connection, table: Table, count: int) -> Sequence[int]:
        query = f"SELECT nextval('{table.name}_id_seq') FROM generate_series(1, %s::integer)"
        with cursor_of(connection) as cursor:
            return sorted(number for (number,) in cursor.execute(query, (count,)).fetchall())

    def last_id(self, connection: Connection, table: Table) -> int:
        query = f"SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM {table.name}_id_seq"
        return int(connection.exec_driver_sql(query).scalar_one())

    def skip_ids(self, connection: Connection, table: Table, last: int) -> None:
        connection.exec_driver_sql(f"SELECT setval('{table.name}_id_seq', {last:d})")


def _target(table: Table, columns: Sequence[str]) -> str:
    names = ", ".join(f'"{name}"' for name in columns)
    return f"{table.name} ({names})"


def _insert_sql(table: Table, columns: Sequence[str], place: str) -> str:
    return f"INSERT INTO {_target(table, columns)} VALUES ({', '.join([place] * len(columns))})"


def backend_of(connection: Connection) -> Backend:
    return cast(Backend, connection.get_execution_options()["backend"])


def backend_for(url: str) -> Backend:
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        # The parser's own message may quote the password.
        parsed = URL.create("unreadable")
    if parsed.get_backend_name() == "sqlite":
        return Sqlite(parsed)
    if parsed.get_backend_name() not in ("postgresql", "postgres"):
        raise UnusableDatabase(
            "The database URL must look like sqlite:///lab.db or "
            "postgresql://user:password@host/database."
        )
    if "@" in f"{parsed.host}{parsed.database}":
        raise UnusableDatabase("Write an @ in the database password as %40.")
    return Postgres(parsed)
