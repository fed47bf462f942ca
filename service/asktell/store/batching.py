"""Lets threads that arrive together share one piece of work: a commit, or a model fit.

There is no background thread and no timer. The first thread to arrive serves the queue as it then
stands and hands the lead to the next, so a lone request pays for nothing but a lock.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class QueueFull(Exception):
    """Too many jobs are waiting under one key."""


class Job(Generic[Item, Result]):
    def __init__(self, item: Item) -> None:
        self.item = item
        self.future: Future[Result] = Future()
        self.woken = woken = threading.Event()
        self.future.add_done_callback(lambda _: woken.set())


Take = Callable[[], list[Job[Item, Result]]]


class Batcher(Generic[Item, Result]):
    def __init__(self, batch_size: int, queue_size: int) -> None:
        self._batch_size = batch_size
        self._queue_size = queue_size
        self._lock = threading.Lock()
        self._queues: dict[str, list[Job[Item, Result]]] = {}

    def submit(self, key: str, item: Item, serve: Callable[[Take[Item, Result]], None]) -> Result:
        """Returns once this thread's `serve`, or another's under the same key, has settled `item`.

        `serve` calls `take` when it is ready for the batch, and settles each job that it gets.
        If it raises, the error goes to those that it has not settled.
        """
        job: Job[Item, Result] = Job(item)
        with self._lock:
            follows = key in self._queues
            queue = self._queues.setdefault(key, [])
            if len(queue) >= self._queue_size:
                raise QueueFull
            queue.append(job)
        if follows:
            job.woken.wait()
        if not job.future.done():
            self._lead(key, queue, serve)
        return job.future.result()

    def waiting(self, key: str) -> int:
        """How many jobs no batch has taken yet."""
        return len(self._queues.get(key, ()))

    def _lead(
        self, key: str, queue: list[Job[Item, Result]], serve: Callable[[Take[Item, Result]], None]
    ) -> None:
        batch: list[Job[Item, Result]] = []

        def take() -> list[Job[Item, Result]]:
            with self._lock:
                while queue and len(batch) < self._batch_size:
                    batch.append(queue.pop(0))
            return [job for job in batch if not job.future.done()]

        try:
            serve(take)
        except BaseException as error:
            for job in batch or take():
                if not job.future.done():
                    job.future.set_exception(error)
        finally:
            with self._lock:
                if queue:
                    queue[0].woken.set()
                else:
                    del self._queues[key]
