"""One run of an optimiser on a problem, and its best-so-far curve."""

import zlib
from collections.abc import Iterator

import moocore
import numpy as np

from benchmarks.optimisers import Optimiser
from benchmarks.problems.task import Point, Task, Values

# Recorded and fresh curves are rounded alike, so that equal results tie.
DIGITS = 7


def run(optimiser: Optimiser, task: Task, seed: int) -> Iterator[Point]:
    """Spend the budget, giving each point once its batch has been told."""
    rng = np.random.default_rng([seed, zlib.crc32(task.name.encode())])
    for spent in range(0, task.budget, task.batch):
        points = optimiser.ask(min(task.batch, task.budget - spent))
        optimiser.tell([task.evaluate(point, rng) for point in points])
        yield from points


def quality(task: Task, results: list[Values]) -> float:
    """The best feasible value, signed so that larger is better; with goals, the hypervolume."""
    goals = task.goals
    rows = [[sign * r[g] for g, sign in goals.items()] for r in results if task.is_feasible(r)]
    if not rows:
        return -np.inf
    if len(goals) == 1:
        return max(rows)[0]
    reference = [sign * task.reference[goal] for goal, sign in goals.items()]
    return moocore.hypervolume(rows, ref=reference, maximise=True)


def best_quality(task: Task) -> float:
    """The problem's optimum on the scale of `quality`."""
    signs = list(task.goals.values())
    return task.optimum * (signs[0] if len(signs) == 1 else 1)


def best_so_far(task: Task, points: list[Point]) -> np.ndarray:
    """Noise-free quality after 1, 2, ... experiments. A batch counts once all of it is spent."""
    results = [task.truth(point) for point in points]
    curve = np.full(len(points), -np.inf)
    for end in [*range(task.batch, len(points), task.batch), len(points)]:
        curve[end - 1 :] = float(f"{quality(task, results[:end]):.{DIGITS}g}")
    return curve


def run_curve(optimiser: Optimiser, task: Task, seed: int) -> np.ndarray:
    return best_so_far(task, list(run(optimiser, task, seed)))
