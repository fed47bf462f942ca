"""The steps of a timed ask/tell loop."""

import time

import numpy as np

from benchmarks.optimisers import Optimiser
from benchmarks.problems.sampling import random_points
from benchmarks.problems.task import Point, Task, Values


def measured(task: Task, points: list[Point]) -> tuple[list[Point], list[Values]]:
    rng = np.random.default_rng(0)
    return points, [task.evaluate(point, rng) for point in points]


def random_history(task: Task, count: int) -> tuple[list[Point], list[Values]]:
    return measured(task, random_points(task.parameters, count, np.random.default_rng(1)))


def timed_round(optimiser: Optimiser, task: Task, batch: int) -> float:
    """Ask and tell once. Returns the milliseconds that the ask took."""
    start = time.perf_counter()
    points = optimiser.ask(batch)
    elapsed = time.perf_counter() - start
    if len(points) != batch:
        raise RuntimeError(f"Asked for {batch} points and got {len(points)}")
    optimiser.tell(measured(task, points)[1])
    return 1000 * elapsed


def timed_loop(
    optimisers: list[Optimiser], task: Task, batch: int, asks: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each optimiser's first ask, and the mean of its next `asks`, in milliseconds.

    They take turns, so that a busy moment of the machine falls on all alike.
    """
    times = np.array([[timed_round(o, task, batch) for o in optimisers] for _ in range(1 + asks)])
    return times[0], times[1:].mean(axis=0)
