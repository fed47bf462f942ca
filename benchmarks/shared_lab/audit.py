"""Checks the rigs' own logs against the database, which it reads without the service."""

from collections import Counter
from collections.abc import Hashable, Iterable
from contextlib import closing

from sqlalchemy import select

from asktell.store import tables
from asktell.store.database import Database
from benchmarks.problems.task import Json
from benchmarks.shared_lab.rig import Log


def audit(logs: list[Log], database_url: str) -> dict[str, list[object]]:
    """What was found of each kind of fault. The database must hold the rigs' experiment alone."""
    rows, tells, damage = _read(database_url)
    given = [point for log in logs for point in log.given]
    acknowledged = [result for log in logs for result in log.acknowledged]
    notes = (row["note"] for row in rows.values() if row["note"])
    return {
        "Results lost or changed": [r for r in acknowledged if not _holds(rows.get(r["id"]), r)],
        "Results doubled": _repeated(notes) + _repeated(tells),
        "Points given out twice": _repeated(tuple(p["parameters"].values()) for p in given),
        "Rows that no rig knows": _unknown(logs, rows, {result["id"] for result in acknowledged}),
        "Errors, such as a 500": [error for log in logs for error in log.errors],
        "Damage to the database": damage,
    }


def _read(database_url: str) -> tuple[dict[int, Json], list[int], list[object]]:
    """The observations by id, the id in each tell of the history, and SQLite's complaints."""
    history = tables.history.c
    with closing(Database(database_url)) as database, database.connect() as connection:
        rows = connection.execute(select(tables.observations)).mappings().all()
        tells = connection.scalars(select(history.observation_id).where(history.action == "tell"))
        verdicts = (
            connection.exec_driver_sql("PRAGMA integrity_check").scalars()
            if connection.dialect.name == "sqlite"
            else []
        )
        damage = [verdict for verdict in verdicts if verdict != "ok"]
        return {row["id"]: dict(row) for row in rows}, list(tells), damage


def _holds(row: Json | None, result: Json) -> bool:
    return row is not None and row == row | result | {"status": "measured"}


def _repeated(items: Iterable[Hashable]) -> list[object]:
    return [item for item, count in Counter(items).items() if count > 1]


def _unknown(logs: list[Log], rows: dict[int, Json], known: set[int]) -> list[object]:
    """A rig that resumes may have one point waiting, from a last ask on which it hung up."""
    may_wait = {log.rig for log in logs if log.resumes}
    unknown: list[object] = []
    for number in sorted(rows.keys() - known):
        row = rows[number]
        if row["status"] == "approximated" and row["client"] in may_wait:
            may_wait.remove(row["client"])
        else:
            unknown.append(number)
    return unknown
