"""A benchmark problem: an asktell definition, and the simulated lab that answers it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Json = dict[str, Any]
Point = dict[str, Any]
Values = dict[str, float]

OUTLIER_SCALE = 10.0


@dataclass(frozen=True)
class Task:
    """What an optimiser is told (`definition`, `pool`), and what it has to find out."""

    name: str
    parameters: list[Json]
    outcomes: list[Json]
    truth: Callable[[Point], Values]
    budget: int
    # The best feasible value of the goal; with several goals, the largest hypervolume.
    # Where no formula gives it, it is the best that a long search found.
    optimum: float = float("nan")
    batch: int = 1
    # The standard deviation of a measurement, by outcome.
    noise: Values = field(default_factory=dict)
    # The share of measurements whose error is OUTLIER_SCALE times the usual.
    outliers: float = 0.0
    pool: list[Point] | None = None
    # The corner from which hypervolume is measured, by goal.
    reference: Values = field(default_factory=dict)

    @property
    def definition(self) -> Json:
        return {"name": self.name, "parameters": self.parameters, "outcomes": self.outcomes}

    @property
    def goals(self) -> dict[str, int]:
        """The optimised outcomes, each with the sign that makes larger better."""
        signs = {"maximize": 1, "minimize": -1}
        return {o["name"]: signs[o["goal"]] for o in self.outcomes if o["goal"] in signs}

    def evaluate(self, parameters: Point, rng: np.random.Generator) -> Values:
        """One measurement, with its noise."""
        scale = OUTLIER_SCALE if rng.random() < self.outliers else 1.0
        return {
            name: float(value + scale * self.noise.get(name, 0.0) * rng.standard_normal())
            for name, value in self.truth(parameters).items()
        }

    def violations(self, values: Values) -> Values:
        """How far past each outcome limit a result lies: at most zero where the limit is met."""
        return {
            f"{outcome['name']}_{side}": sign * (values[outcome["name"]] - outcome[side])
            for outcome in self.outcomes
            for side, sign in (("min", -1), ("max", 1))
            if side in outcome
        }

    def is_feasible(self, values: Values) -> bool:
        """A failed run, which has no values, is not."""
        return bool(values) and all(excess <= 0 for excess in self.violations(values).values())


def real(name: str, low: float, high: float, **settings: Any) -> Json:
    return {"name": name, "type": "real", "low": low, "high": high, **settings}


def integer(name: str, low: int, high: int) -> Json:
    return {"name": name, "type": "integer", "low": low, "high": high}


def discrete(name: str, values: Sequence[float]) -> Json:
    return {"name": name, "type": "discrete", "values": list(values)}


def categorical(name: str, values: Any) -> Json:
    return {"name": name, "type": "categorical", "values": list(values)}


def outcome(name: str, goal: str, **limits: float) -> Json:
    return {"name": name, "goal": goal, **limits}


def box(bounds: Sequence[tuple[float, float]]) -> list[Json]:
    """Real parameters x0, x1, ... for a function of a vector."""
    return [real(f"x{index}", low, high) for index, (low, high) in enumerate(bounds)]


def vector(point: Point) -> np.ndarray:
    """The vector that a point of a `box` stands for."""
    return np.array([point[f"x{index}"] for index in range(len(point))], dtype=float)
