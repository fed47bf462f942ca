"""Inserts rows column by column: SQLAlchemy's own way takes seconds over 100,000 of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from sqlalchemy import Connection, Table
from sqlalchemy.exc import DBAPIError

_MIN_COPIED = 100


def insert_columns(
    connection: Connection, table: Table, columns: Mapping[str, Iterable[Any]]
) -> None:
    dialect = connection.dialect
    stored = []
    for name, values in columns.items():
        convert = table.c[name].type.dialect_impl(dialect).bind_processor(dialect)
        stored.append(_converted(values, convert) if convert else values)
    names = ", ".join(map(dialect.identifier_preparer.quote, columns))
    target, rows = f"{table.name} ({names})", list(zip(*stored, strict=True))
    if dialect.name == "postgresql" and len(rows) >= _MIN_COPIED:
        _copy(connection, target, rows)
    else:
        places = ", ".join(["?" if dialect.paramstyle == "qmark" else "%s"] * len(columns))
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({places})", rows)


def _copy(connection: Connection, target: str, rows: list[tuple[Any, ...]]) -> None:
    driver_error = connection.dialect.loaded_dbapi.Error
    try:
        with connection.connection.cursor().copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
    except driver_error as error:
        # As SQLAlchemy would have raised it, so that a full disk or a lost server is recognised.
        raise DBAPIError.instance(None, None, error, driver_error) from error


def _converted(values: Iterable[Any], convert: Callable[[Any], Any]) -> Iterator[Any]:
    """Most rows repeat the time and the empty maps of the row before."""
    last, result = object(), None
    for value in values:
        if value is not last and (value or value != last):
            last, result = value, convert(value)
        yield result
