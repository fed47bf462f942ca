"""Column types that behave alike on SQLite and Postgres."""

from datetime import UTC, datetime
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import BigInteger, DateTime, Dialect, Integer, Text, TypeDecorator

# SQLite numbers rows only in a column spelt INTEGER, which is 64 bits wide there.
Id = BigInteger().with_variant(Integer(), "sqlite")
LARGEST_ID = 2**63 - 1


def now() -> datetime:
    return datetime.now(UTC)


class JsonText(TypeDecorator[Any]):
    """JSON kept as text, because JSONB reorders keys and rewrites numbers."""

    impl = Text
    cache_ok = True

    # Text needs no conversion of its own, so these skip the decorator's two calls for each value.
    def bind_processor(self, dialect: Dialect) -> Any:
        return lambda value: to_json(value).decode()

    def result_processor(self, dialect: Dialect, coltype: Any) -> Any:
        return from_json


class UtcTime(TypeDecorator[datetime]):
    """A moment in UTC. SQLite stores no zone, and Postgres answers in the session's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))
