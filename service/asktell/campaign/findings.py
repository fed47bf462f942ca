"""Shares what the model says of an experiment between all who ask, until the experiment changes."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from asktell.campaign.cache import Cache
from asktell.campaign.snapshots import Snapshot
from asktell.store.database import Database

T = TypeVar("T")

_CAPACITY = 256 * 2**20
# Estimates, in bytes: of any finding, and of its arrays for each outcome of each result.
_OVERHEAD, _PER_VALUE = 200_000, 64


@dataclass
class _Finding:
    revision: int
    value: Any = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Findings:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._cache: Cache[_Finding] = Cache(_CAPACITY)
        self._lock = threading.Lock()

    def once(
        self, snapshot: Snapshot, kind: Hashable, work: Callable[[], T], extra_bytes: int = 0
    ) -> T:
        """`kind` names all else that the work depends on. Its result is shared: never change it."""
        experiment = snapshot.experiment
        key = self._database.epoch, experiment.id, kind
        with self._lock:
            finding = self._cache.get(key)
            if finding is None or finding.revision != experiment.revision:
                finding = _Finding(experiment.revision)
                size = _OVERHEAD + _PER_VALUE * snapshot.rows.y.size + extra_bytes
                self._cache.put(key, finding, size)
        with finding.lock:
            if finding.value is None:
                finding.value = work()
            return cast(T, finding.value)
