"""One locked, all-or-nothing change to an experiment, with its history."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, TypeVar

from sqlalchemy import Connection

from asktell.campaign.access import SERVICE, Caller
from asktell.campaign.errors import Code, Refusal, Superseded
from asktell.campaign.limits import MAX_OBSERVATIONS
from asktell.campaign.setups import Setup, setup_of
from asktell.definition.errors import quoted
from asktell.store import experiments, history, observations
from asktell.store.columns import now
from asktell.store.database import Database
from asktell.store.experiments import Experiment
from asktell.store.observations import Observation, Status

T = TypeVar("T")

_LOGGED_FIELDS = ("status", "parameters", "values", "std", "client", "note", "metadata")
# Text that Postgres would refuse to compare. No experiment has such a name.
_UNPRINTABLE = re.compile("[^!-~]")


def look_up(
    query: Callable[[Connection, str], Experiment | None], connection: Connection, name: str
) -> Experiment:
    experiment = None if _UNPRINTABLE.search(name) else query(connection, name)
    if experiment is None:
        raise Refusal(Code.NOT_FOUND, f"There is no experiment called {quoted(name)}.")
    return experiment


def overdue(
    connection: Connection, experiment: Experiment, timeout: float | None, at: datetime
) -> list[Observation]:
    if timeout is None:
        return []
    return observations.overdue(connection, experiment.id, at - timedelta(seconds=timeout))


class Edit:
    def __init__(self, connection: Connection, name: str) -> None:
        self.connection = connection
        # Edits that share a commit may share its lock, and so its revision.
        self._joined = experiments.held(connection, name)
        self.experiment = self._joined or look_up(experiments.lock, connection, name)
        self.at = now()
        self._columns: dict[str, Any] = {}
        self._entries: list[history.Entry] = []

    @classmethod
    def run(cls, database: Database, name: str, work: Callable[["Edit"], T]) -> T:
        def transaction(connection: Connection) -> T:
            return cls(connection, name).apply(work)

        return database.write(transaction, group=name)

    def apply(self, work: Callable[["Edit"], T]) -> T:
        result = work(self)
        if self._columns:
            experiments.change(self.connection, self.experiment.id, **self._columns)
        if self._entries:
            history.add(self.connection, self.experiment.id, self._entries)
        return result

    @property
    def setup(self) -> Setup:
        return setup_of(self.experiment.definition)

    def directly_follows(self, seen: Experiment) -> bool:
        return not self._joined and self.experiment.revision == seen.revision + 1

    def require_space_of(self, seen: Experiment) -> None:
        """For work that was prepared without the lock, against a definition and a pool."""
        then, now = ((e.id, e.definition, e.pool_size) for e in (seen, self.experiment))
        if then != now:
            raise Superseded

    def change(self, **columns: Any) -> None:
        """Sets columns of the experiment's own row."""
        self._columns.update(columns)
        self.experiment = replace(self.experiment, **columns)

    def add(self, rows: Sequence[Observation]) -> list[Observation]:
        """Stores new observations, and returns them with their ids."""
        if not rows:
            return []
        total = self.experiment.observation_count + len(rows)
        if total > MAX_OBSERVATIONS:
            raise too_many_observations()
        ids = observations.reserve_ids(self.connection, len(rows))
        stored = [replace(row, id=number) for row, number in zip(rows, ids, strict=True)]
        observations.add(self.connection, self.experiment.id, self.experiment.revision, stored)
        self.change(observation_count=total)
        return stored

    def replace(self, rows: Sequence[Observation]) -> None:
        if rows:
            observations.replace(self.connection, self.experiment.revision, rows)

    def record(
        self,
        caller: Caller,
        action: str,
        before: dict[str, Any],
        after: dict[str, Any],
        *,
        client: str = "",
        reason: str = "",
        observation_id: int | None = None,
    ) -> None:
        """Adds to the history the keys in which `before` and `after` differ."""
        self._entries.append(
            history.Entry(
                at=self.at,
                key=caller.name,
                key_id=caller.key_id,
                client=client,
                action=action,
                observation_id=observation_id,
                before={key: old for key, old in before.items() if after.get(key) != old},
                after={key: new for key, new in after.items() if before.get(key) != new},
                reason=reason,
            )
        )

    def record_row(
        self,
        caller: Caller,
        action: str,
        before: Observation | None,
        after: Observation,
        reason: str = "",
    ) -> None:
        new = {name: getattr(after, name) for name in _LOGGED_FIELDS}
        if before is None:
            old, new = {}, {name: value for name, value in new.items() if value}
        else:
            old = {name: getattr(before, name) for name in _LOGGED_FIELDS}
        self.record(
            caller, action, old, new, client=after.client, reason=reason, observation_id=after.id
        )

    def expire(self) -> None:
        """Marks the points that have been pending for longer than the timeout."""
        timeout = self.setup.definition.pending_timeout
        late = overdue(self.connection, self.experiment, timeout, self.at)
        expired = [replace(row, status=Status.EXPIRED) for row in late]
        self.replace(expired)
        for before, after in zip(late, expired, strict=True):
            self.record_row(SERVICE, "expire", before, after, f"No result within {timeout:g} s")


def too_many_observations() -> Refusal:
    detail = f"An experiment holds up to {MAX_OBSERVATIONS:,} observations. Start another."
    return Refusal(Code.LIMIT_REACHED, detail)
