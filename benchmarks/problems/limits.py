"""Problems where a result counts only if other outcomes stay within limits."""

import math
from dataclasses import replace

from benchmarks.problems.functions import UNIT
from benchmarks.problems.reactors import COUPLING, coupling
from benchmarks.problems.task import Point, Task, Values, box, outcome, real, vector


def gramacy(point: Point) -> Values:
    """A plane, cut by a wavy limit and a round one (Gramacy et al., 2016)."""
    a, b = vector(point)
    wave = 0.5 * math.sin(2 * math.pi * (a**2 - 2 * b)) + a + 2 * b
    return {"y": a + b, "wave": wave, "radius": a**2 + b**2}


def islands(point: Point) -> Values:
    """Two small feasible islands, under 2% of the box (Gardner et al., 2014)."""
    a, b = vector(point)
    return {"y": math.sin(a) + b, "level": math.sin(a) * math.sin(b)}


def pressure_vessel(point: Point) -> Values:
    """The cost of a tank that holds enough, and whose walls are thick enough for its radius."""
    shell, head, radius, length = (point[name] for name in ("shell", "head", "radius", "length"))
    material = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    return {
        "cost": material + shell**2 * (3.1661 * length + 19.84 * radius),
        "shell_margin": shell - 0.0193 * radius,
        "head_margin": head - 0.00954 * radius,
        "volume": math.pi * radius**2 * (length + 4 / 3 * radius),
    }


GRAMACY = Task(
    name="gramacy",
    parameters=box(UNIT * 2),
    outcomes=[
        outcome("y", "minimize"),
        outcome("wave", "record", min=1.5),
        outcome("radius", "record", max=1.5),
    ],
    truth=gramacy,
    budget=30,
    optimum=0.599788,
)
CLEAN_COUPLING = replace(
    COUPLING,
    name="clean_coupling",
    outcomes=[outcome("yield", "maximize"), outcome("impurity", "record", max=6)],
    truth=coupling,
    noise={"yield": 1.5, "impurity": 0.2},
    optimum=51.5066,
)
ISLANDS = Task(
    name="islands",
    parameters=box([(0, 6)] * 2),
    outcomes=[outcome("y", "minimize"), outcome("level", "record", max=-0.95)],
    truth=islands,
    budget=40,
    optimum=0.253236,
)
PRESSURE_VESSEL = Task(
    name="pressure_vessel",
    parameters=[
        real("shell", 0.5, 2.5, step=0.0625),
        real("head", 0.25, 2, step=0.0625),
        real("radius", 20, 65),
        real("length", 10, 200),
    ],
    outcomes=[
        outcome("cost", "minimize"),
        outcome("shell_margin", "record", min=0),
        outcome("head_margin", "record", min=0),
        outcome("volume", "record", min=1_296_000),
    ],
    truth=pressure_vessel,
    budget=40,
    optimum=6059.714,
)
