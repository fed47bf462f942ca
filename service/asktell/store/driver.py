"""Runs the statements that every ask and tell waits for straight on the database's driver.

SQLAlchemy writes them and converts their values, but takes several times as long as SQLite to
see one through. Statements that are rare, or built for one request, are simply executed.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

from sqlalchemy import Connection, Dialect, Select, UpdateBase
from sqlalchemy.exc import DBAPIError
from sqlalchemy.types import TypeEngine

Statement = Select[*tuple[Any, ...]] | UpdateBase
Values = Mapping[str, Any]
Row = Sequence[Any]
Convert = Callable[[Any], Any]

ROWS_PER_FETCH = 5000


@contextmanager
def cursor_of(connection: Connection) -> Iterator[Any]:
    """Fails as SQLAlchemy would, so that a full disk or a lost server is recognised."""
    dialect, driver = connection.dialect, connection.connection
    try:
        with closing(driver.cursor()) as cursor:
            yield cursor
    except dialect.loaded_dbapi.Error as error:
        if lost := dialect.is_disconnect(error, driver, None):
            connection.invalidate(error)
        base = dialect.loaded_dbapi.Error
        raise DBAPIError.instance(None, None, error, base, connection_invalidated=lost) from error


def run_each(cursor: Any, sql: str, arguments: Sequence[Values | Row]) -> None:
    # For `executemany`, psycopg sets up a pipeline, which a single statement does not repay.
    if len(arguments) == 1:
        cursor.execute(sql, arguments[0])
    else:
        cursor.executemany(sql, arguments)


def to_driver(kind: TypeEngine[Any], dialect: Dialect) -> Convert | None:
    """None if the driver takes such values as they are."""
    return kind.dialect_impl(dialect).bind_processor(dialect)


class Prepared:
    """As with `Connection.execute`, values that are named for columns are written to them."""

    def __init__(self, statement: Statement) -> None:
        self._statement = statement
        self._forms: dict[tuple[str, ...], _Compiled] = {}

    def run(self, connection: Connection, *each: Values) -> None:
        """Once for each set of values, which all have the same names."""
        form = self._form(connection, each[0])
        with cursor_of(connection) as cursor:
            run_each(cursor, form.sql, list(map(form.arguments, each)))

    def batches(self, connection: Connection, values: Values) -> Iterator[list[Row]]:
        form = self._form(connection, values)
        with cursor_of(connection) as cursor:
            cursor.execute(form.sql, form.arguments(values))
            while rows := cursor.fetchmany(ROWS_PER_FETCH):
                yield list(map(form.read, rows))

    def rows(self, connection: Connection, values: Values) -> list[Row]:
        return [row for batch in self.batches(connection, values) for row in batch]

    def first(self, connection: Connection, values: Values) -> Row | None:
        rows = self.rows(connection, values)
        return rows[0] if rows else None

    def _form(self, connection: Connection, values: Values) -> "_Compiled":
        key = connection.dialect.name, *values
        if key not in self._forms:
            self._forms[key] = _Compiled(self._statement, connection.dialect, list(values))
        return self._forms[key]


class _Compiled:
    def __init__(self, statement: Statement, dialect: Dialect, names: list[str]) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=names)
        self.sql = compiled.string
        self._order = compiled.positiontup
        self._constants = {
            name: bound.value for bound, name in compiled.bind_names.items() if not bound.required
        }
        self._writers = [
            (name, convert)
            for name in names
            if (convert := to_driver(compiled.binds[name].type, dialect))
        ]
        self._readers = [
            (i, convert)
            for i, column in enumerate(statement.exported_columns)
            if (convert := column.type.dialect_impl(dialect).result_processor(dialect, None))
        ]

    def arguments(self, values: Values) -> Values | Row:
        named = {**self._constants, **values}
        for name, convert in self._writers:
            named[name] = convert(named[name])
        return named if self._order is None else [named[name] for name in self._order]

    def read(self, stored: Row) -> Row:
        row = list(stored)
        for i, convert in self._readers:
            row[i] = convert(row[i])
        return row
