"""Pages of rows by id, which stay the same while rows are added."""

from typing import Any, TypeVar

from sqlalchemy import Column, Select

Query = TypeVar("Query", bound=Select[*tuple[Any, ...]])


def following(query: Query, ids: Column[int], after: int, newest_first: bool) -> Query:
    """The rows that come after an id, in either order. After 0 come all."""
    if not newest_first:
        return query.where(ids > after).order_by(ids)
    return (query.where(ids < after) if after else query).order_by(ids.desc())
