"""Inserts rows column by column: SQLAlchemy's own way takes seconds over 100,000 of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from sqlalchemy import Connection, Table


def insert_columns(
    connection: Connection, table: Table, columns: Mapping[str, Iterable[Any]]
) -> None:
    dialect = connection.dialect
    stored = []
    for name, values in columns.items():
        convert = table.c[name].type.dialect_impl(dialect).bind_processor(dialect)
        stored.append(_converted(values, convert) if convert else values)
    names = ", ".join(map(dialect.identifier_preparer.quote, columns))
    places = ", ".join(["?" if dialect.paramstyle == "qmark" else "%s"] * len(columns))
    statement = f"INSERT INTO {table.name} ({names}) VALUES ({places})"
    connection.exec_driver_sql(statement, list(zip(*stored, strict=True)))


def _converted(values: Iterable[Any], convert: Callable[[Any], Any]) -> Iterator[Any]:
    """Most rows repeat the time and the empty maps of the row before."""
    last, result = object(), None
    for value in values:
        if value is not last and (value or value != last):
            last, result = value, convert(value)
        yield result
