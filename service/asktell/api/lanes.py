"""Separate pools of threads, so that slow work cannot crowd out quick work."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from asktell.store.batching import QueueFull

T = TypeVar("T")


class Lane:
    """Refuses work beyond its `capacity`, running and waiting together."""

    def __init__(self, name: str, threads: int, capacity: int) -> None:
        self._executor = ThreadPoolExecutor(threads, name)
        self._capacity = capacity
        self._admitted = 0

    async def run(self, work: Callable[[], T]) -> T:
        if self._admitted >= self._capacity:
            raise QueueFull
        self._admitted += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._executor, work)
        finally:
            self._admitted -= 1

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


class Lanes:
    def __init__(self) -> None:
        #: Keys, tells and plain reads. Tells that wait here together share a commit.
        self.quick = Lane("quick", threads=48, capacity=2000)
        #: Each ask needs a thread on which to join a round, though few are ever busy.
        self.asks = Lane("ask", threads=512, capacity=512)
        #: Whatever else fits a model or checks a definition.
        self.slow = Lane("slow", threads=32, capacity=128)
        #: Whole files, each of which may take hundreds of megabytes once it is read.
        self.files = Lane("file", threads=2, capacity=32)

    def close(self) -> None:
        for lane in (self.quick, self.asks, self.slow, self.files):
            lane.close()
