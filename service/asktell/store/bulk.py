"""Inserts rows column by column: SQLAlchemy's own way takes seconds over 100,000 of them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Dialect, Table

from asktell.store.backends import backend_of
from asktell.store.driver import Convert, to_driver


def insert_columns(
    connection: Connection, table: Table, columns: Mapping[str, Iterable[Any]]
) -> None:
    converters = _converters(table, connection.dialect)
    stored = [
        _converted(values, convert) if (convert := converters[name]) else values
        for name, values in columns.items()
    ]
    rows = list(zip(*stored, strict=True))
    backend_of(connection).insert(connection, table, list(columns), rows)


@lru_cache
def _converters(table: Table, dialect: Dialect) -> dict[str, Convert | None]:
    return {column.name: to_driver(column.type, dialect) for column in table.columns}


def _converted(values: Iterable[Any], convert: Convert) -> Iterator[Any]:
    """Most rows repeat the time and the empty maps of the row before."""
    last, result = object(), None
    for value in values:
        if value is not last and (value or value != last):
            last, result = value, convert(value)
        yield result
