"""Shares what a model says of one revision between a page's parts and between its viewers."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from asktell.campaign import inference, report
from asktell.campaign.cache import Cache
from asktell.campaign.service import Call
from asktell.campaign.setups import setup_of

T = TypeVar("T")

# In results, each of which takes up to a few hundred bytes in a report.
_CAPACITY = 200_000
_OVERHEAD = 1000


class _Finding:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.value: Any = None


class Findings:
    def __init__(self) -> None:
        self._cache: Cache[_Finding] = Cache(_CAPACITY)
        self._lock = threading.Lock()

    def report(self, call: Call, name: str) -> report.Report:
        return self.once(call, name, "report", lambda: report.report(call, name))

    def best(self, call: Call, name: str) -> inference.BestReply:
        return self.once(call, name, "best", lambda: inference.best(call, name, {}))

    def once(self, call: Call, name: str, kind: Hashable, work: Callable[[], T]) -> T:
        """`kind` must name all that the work depends on, beside the experiment."""
        experiment = call.read(name)
        key = call.service.database.epoch, experiment.id, experiment.revision, kind
        with self._lock:
            finding = self._cache.get(key) or _Finding()
            size = experiment.observation_count * len(setup_of(experiment.definition).outcomes)
            self._cache.put(key, finding, _OVERHEAD + size)
        with finding.lock:
            if finding.value is None:
                finding.value = work()
            return cast(T, finding.value)
