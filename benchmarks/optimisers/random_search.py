"""Uniform draws on each parameter's own scale; from a pool, without replacement."""

import numpy as np

from benchmarks.problems.sampling import random_points
from benchmarks.problems.task import Point, Task, Values


class RandomSearch:
    def __init__(self, task: Task, seed: int) -> None:
        self._task = task
        self._rng = np.random.default_rng(seed)
        self._order = iter(self._rng.permutation(len(task.pool or [])))

    def ask(self, count: int) -> list[Point]:
        if self._task.pool:
            return [self._task.pool[next(self._order)] for _ in range(count)]
        return random_points(self._task.parameters, count, self._rng)

    def tell(self, results: list[Values]) -> None:
        pass
