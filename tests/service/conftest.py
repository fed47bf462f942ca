"""Controls that put the service into a chosen state, so that no test depends on timing."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from asktell.campaign import editing, planning, service
from asktell.engine import Planner
from asktell.store import columns, receipts
from tests.support.servers import PATIENCE_SECONDS


class Gate:
    """Holds the next ask inside the engine until it is opened, and counts fits."""

    def __init__(self) -> None:
        self.planners = 0
        self._armed = False
        self._reached = threading.Event()
        self._opened = threading.Event()
        self._threads = ThreadPoolExecutor(64)

    def hold(self, ask, *arguments, **keys):
        self._armed = True
        future = self.beside(ask, *arguments, **keys)
        assert self._reached.wait(PATIENCE_SECONDS)
        return future

    def beside(self, work, *arguments, **keys):
        return self._threads.submit(work, *arguments, **keys)

    def open(self) -> None:
        self._opened.set()

    def planner(self, *arguments) -> Planner:
        self.planners += 1
        if self._armed:
            self._armed = False
            self._reached.set()
            assert self._opened.wait(PATIENCE_SECONDS)
        return Planner(*arguments)


@pytest.fixture
def gate(monkeypatch):
    gate = Gate()
    monkeypatch.setattr(planning, "Planner", gate.planner)
    yield gate
    gate.open()


@pytest.fixture
def advance_clock(monkeypatch):
    offset = timedelta()

    def advance(**duration) -> None:
        nonlocal offset
        offset += timedelta(**duration)

    for module in (editing, service, receipts):
        monkeypatch.setattr(module, "now", lambda: columns.now() + offset)
    return advance
