"""An experiment as arrays, kept in memory and brought up to date by reading only what changed."""

import threading
from dataclasses import dataclass, fields
from typing import Any, Self
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from asktell.campaign.cache import Cache
from asktell.campaign.setups import Setup, setup_of
from asktell.engine import Evidence, Problem
from asktell.engine import Status as Use
from asktell.engine.arrays import Array
from asktell.store import candidates, observations
from asktell.store.database import Database
from asktell.store.experiments import Experiment
from asktell.store.observations import Point, Status

#: The statuses that the engine sees. It forgets the others.
USES = {Status.MEASURED: Use.MEASURED, Status.APPROXIMATED: Use.PENDING, Status.FAILED: Use.FAILED}
FORGOTTEN = -1
_SNAPSHOT_OVERHEAD = 100_000


@dataclass(frozen=True)
class Rows:
    """Observations as the columns of `Evidence`. Never changed in place, as threads share them."""

    ids: NDArray[Any]
    status: NDArray[Any]
    x: Array
    suggested: Array
    y: Array
    std: Array

    @classmethod
    def changed_since(
        cls, connection: Connection, setup: Setup, experiment_id: int, revision: int
    ) -> Self:
        batches = observations.changed_since(connection, experiment_id, revision)
        parts = [cls._encoded(setup, batch) for batch in batches] or [cls._encoded(setup, [])]
        return cls._joined(parts) if len(parts) > 1 else parts[0]

    @classmethod
    def _encoded(cls, setup: Setup, batch: Any) -> Self:
        ids, statuses, run, suggested, values, std = ([row[i] for row in batch] for i in range(6))
        return cls(
            np.array(ids, dtype=np.int64),
            np.array([USES.get(status, FORGOTTEN) for status in statuses], dtype=np.int64),
            setup.space.encode(run),
            setup.space.encode(suggested),
            setup.outcome_array(values),
            setup.outcome_array(std),
        )

    @classmethod
    def _joined(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(part.columns for part in parts), strict=True)))

    @property
    def columns(self) -> list[NDArray[Any]]:
        return [getattr(self, name) for name in _COLUMNS]

    def after(self, earlier: "Rows | None") -> "Rows":
        """What the engine sees once these changes are applied, in id order."""
        both = Rows._joined([self, earlier]) if earlier else self
        latest = np.unique(both.ids, return_index=True)[1]
        kept = latest[both.status[latest] != FORGOTTEN]
        return Rows(*(column[kept] for column in both.columns))


_COLUMNS = [field.name for field in fields(Rows)]


@dataclass(frozen=True)
class Snapshot:
    experiment: Experiment
    setup: Setup
    pool: Array | None
    problem: Problem
    rows: Rows

    @property
    def evidence(self) -> Evidence:
        rows, serial = self.rows, self.experiment.observation_count
        return Evidence(rows.ids, rows.status, rows.x, rows.suggested, rows.y, rows.std, serial)

    @property
    def size(self) -> int:
        # The engine keeps what it derives from a pool, which is about as large again.
        pool = 0 if self.pool is None else 2 * self.pool.nbytes
        return _SNAPSHOT_OVERHEAD + pool + sum(column.nbytes for column in self.rows.columns)


class Snapshots:
    def __init__(self, database: Database, capacity: int) -> None:
        self._database = database
        self._cache: Cache[Snapshot] = Cache(capacity)
        self._loading: WeakValueDictionary[int, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def of(self, experiment: Experiment) -> Snapshot:
        """The experiment at this revision, or a later one."""
        with self._lock:
            loading = self._loading.setdefault(experiment.id, threading.Lock())
        with loading:
            key = self._database.epoch, experiment.id
            snapshot = self._cache.get(key)
            if snapshot is None or snapshot.experiment.revision < experiment.revision:
                with self._database.connect() as connection:
                    snapshot = _advanced(connection, snapshot, experiment)
                self._cache.put(key, snapshot, snapshot.size)
            return snapshot


def _advanced(connection: Connection, old: Snapshot | None, experiment: Experiment) -> Snapshot:
    setup = setup_of(experiment.definition)
    if old and not _same_columns(old.setup, setup):
        old = None
    revision = old.experiment.revision if old else -1
    changes = Rows.changed_since(connection, setup, experiment.id, revision)
    rows = changes.after(old.rows if old else None)
    pool = load_pool(connection, setup, experiment, old.pool if old else None)
    if old and old.experiment.definition == experiment.definition and old.pool is pool:
        return Snapshot(experiment, setup, pool, old.problem, rows)
    problem = setup.problem if pool is None else Problem(setup.definition, pool)
    return Snapshot(experiment, setup, pool, problem, rows)


def _same_columns(one: Setup, other: Setup) -> bool:
    same_parameters = one is other or one.definition.parameters == other.definition.parameters
    return same_parameters and one.outcomes == other.outcomes


def load_pool(
    connection: Connection,
    setup: Setup,
    experiment: Experiment,
    known: Array | None = None,
    backfill: Point | None = None,
) -> Array | None:
    """The encoded pool, of which the start may be `known` already."""
    parts = [] if known is None else [known]
    start = sum(map(len, parts))
    if start == experiment.pool_size:
        return known
    for points in candidates.chunks(connection, experiment.id, start, experiment.pool_size):
        parts.append(setup.space.encode([p | backfill for p in points] if backfill else points))
    return np.concatenate(parts) if parts else None
