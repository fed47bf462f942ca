"""Connections and transactions. Writes that arrive together share one commit."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from sqlalchemy import Connection, event, exc

from asktell.store.backends import backend_for
from asktell.store.batching import Batcher, Job, Take
from asktell.store.errors import DatabaseUnavailable, ForeignDatabase, StorageFull, StoreError

T = TypeVar("T")
Work = Callable[[Connection], Any]

log = logging.getLogger(__name__)

# Postgres tracks up to 64 savepoints of a transaction in memory.
WRITES_PER_COMMIT = 48
WAITING_WRITES = 4096
POSTGRES_DISK_FULL = "53100"
# A standby that was promoted away, and a transaction that the server timed out.
POSTGRES_PASSING_STATES = ("25006", "25P03")


class Database:
    def __init__(self, url: str) -> None:
        self.backend = backend_for(url)
        #: Rises when a connection is lost, as the server may come back with other contents.
        self.epoch = 0
        self._writes: Batcher[Work, Any] = Batcher(WRITES_PER_COMMIT, WAITING_WRITES)
        event.listen(self.backend.engine, "invalidate", self._on_lost_connection)

    def __str__(self) -> str:
        """The URL without its secrets."""
        return self.backend.engine.url.set(query={}).render_as_string(hide_password=True)

    def close(self) -> None:
        self.backend.engine.dispose()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """A pooled connection for reading. Each statement sees all that is committed by then."""
        with translated_errors(), self.backend.engine.connect() as connection:
            yield connection

    @contextmanager
    def frozen(self) -> Iterator[Connection]:
        """A connection for reading on which every statement sees the same moment."""
        with self.connect() as connection:
            connection.exec_driver_sql(self.backend.begin_reading)
            try:
                yield connection
            finally:
                connection.rollback()

    def ping(self) -> None:
        with self.connect() as connection:
            connection.exec_driver_sql("SELECT 1 FROM experiments LIMIT 1").all()

    def write(self, work: Callable[[Connection], T], group: str = "") -> T:
        """Runs `work` all or nothing, and returns once it is on disk.

        Work of one `group` contends for the same rows, so it is queued here and committed together.
        It may run on another thread, and must not itself call `write` or `connect`.
        """
        key = "" if self.backend.single_writer else group
        return cast(T, self._writes.submit(key, work, self._commit_together))

    def _commit_together(self, take: Take[Work, Any]) -> None:
        with self.connect() as connection:
            connection.exec_driver_sql(self.backend.begin)
            locked_rows(connection).clear()
            jobs = take()
            if len(jobs) == 1:
                outcomes: list[tuple[Any, Exception | None]] = [(jobs[0].item(connection), None)]
            else:
                outcomes = [_attempt(connection, job) for job in jobs]
            connection.commit()
            # Refusals wait for the commit too: they may rest on an earlier write of this group.
            for job, (result, error) in zip(jobs, outcomes, strict=True):
                if error is None:
                    job.future.set_result(result)
                else:
                    job.future.set_exception(error)
            try:
                self.backend.after_commit(connection)
            except (exc.SQLAlchemyError, OSError) as failure:
                log.warning("Database housekeeping failed and will be retried: %s", failure)

    def _on_lost_connection(self, *_details: object) -> None:
        self.epoch += 1


def locked_rows(connection: Connection) -> dict[str, Any]:
    """What the present write transaction has locked, to spare later work in it the round trip."""
    return cast(dict[str, Any], connection.info.setdefault("locked", {}))


def _attempt(connection: Connection, job: Job[Work, Any]) -> tuple[Any, Exception | None]:
    connection.exec_driver_sql("SAVEPOINT job")
    try:
        return job.item(connection), None
    except Exception as error:
        if _translate(error):
            raise
        connection.exec_driver_sql("ROLLBACK TO SAVEPOINT job")
        locked_rows(connection).clear()
        return None, error


@contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except exc.SQLAlchemyError as error:
        if translated := _translate(error):
            raise translated from error
        raise


def _translate(error: Exception) -> StoreError | None:
    """The fault of the database or its surroundings that `error` stands for, if any."""
    if isinstance(error, exc.TimeoutError):
        return DatabaseUnavailable("Every database connection is busy.")
    if not isinstance(error, exc.DBAPIError):
        return None
    cause = error.orig
    code = getattr(cause, "sqlite_errorcode", None) or getattr(cause, "sqlstate", None)
    if code in (sqlite3.SQLITE_FULL, POSTGRES_DISK_FULL):
        return StorageFull("The database's disk is full.")
    if code == sqlite3.SQLITE_NOTADB:
        return ForeignDatabase("The file is not a SQLite database. It was left untouched.")
    if (
        isinstance(error, exc.OperationalError | exc.InterfaceError)
        or error.connection_invalidated
        or code in POSTGRES_PASSING_STATES
    ):
        reason = str(cause).partition("\n")[0]
        return DatabaseUnavailable(f"The database is unavailable: {reason}")
    return None
