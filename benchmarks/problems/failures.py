"""Problems on which a third of the space gives no result. An optimum always lies outside it."""

import math
from collections.abc import Callable
from dataclasses import replace

from benchmarks.problems.functions import BRANIN, HARTMANN6
from benchmarks.problems.reactors import COUPLING
from benchmarks.problems.task import Point, Task


def in_disc(a: float, b: float) -> bool:
    """A disc that covers a third of the unit square."""
    return math.hypot(a - 0.6, b - 0.4) ** 2 < 1 / (3 * math.pi)


def in_corner(a: float, b: float) -> bool:
    """A triangle that covers a third of the unit square."""
    return a + b > 2 - math.sqrt(2 / 3)


def failing(task: Task, fails: Callable[[Point], bool]) -> Task:
    return replace(
        task, name=f"{task.name}_failing", truth=lambda p: {} if fails(p) else task.truth(p)
    )


FAILING = {
    task.name: task
    for task in (
        failing(BRANIN, lambda p: in_disc((p["x0"] + 5) / 15, p["x1"] / 15)),
        failing(HARTMANN6, lambda p: in_corner(p["x0"], p["x1"])),
        # Too hot for too long.
        failing(
            COUPLING,
            lambda p: in_corner((p["temperature"] - 30) / 110, math.log(p["minutes"], 240)),
        ),
    )
}
