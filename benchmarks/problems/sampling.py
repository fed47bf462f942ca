"""Points of a problem's space, made without asktell so that the peers owe it nothing."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from benchmarks.problems.task import Json, Point


def levels(parameter: Json) -> list[Any] | None:
    """Every value that a parameter can take, or None if it is continuous."""
    if "values" in parameter:
        return list(parameter["values"])
    step = 1 if parameter["type"] == "integer" else parameter.get("step")
    if step is None:
        return None
    count = round((parameter["high"] - parameter["low"]) / step) + 1
    return [round(parameter["low"] + index * step, 10) for index in range(count)]


def value_at(parameter: Json, share: float) -> Any:
    """The value that lies `share` of the way along a parameter's scale."""
    if choices := levels(parameter):
        return choices[min(int(share * len(choices)), len(choices) - 1)]
    low, high = parameter["low"], parameter["high"]
    if parameter.get("scale") == "log":
        return float(low * (high / low) ** share)
    return float(low + (high - low) * share)


def point_at(parameters: list[Json], shares: Sequence[float] | np.ndarray) -> Point:
    return {p["name"]: value_at(p, share) for p, share in zip(parameters, shares, strict=True)}


def random_points(parameters: list[Json], count: int, rng: np.random.Generator) -> list[Point]:
    return [point_at(parameters, shares) for shares in rng.random((count, len(parameters)))]


def identity(point: Point) -> tuple[Any, ...]:
    """A key for a pool's row that survives a round trip through an optimiser's encoding."""
    return tuple(
        value if isinstance(value, str) else round(float(value), 7)
        for _, value in sorted(point.items())
    )
