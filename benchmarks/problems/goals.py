"""Problems with several goals, scored by hypervolume."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.problems.functions import OFFSETS, UNIT, branin
from benchmarks.problems.reactors import HYDROGENATION, hydrogenation
from benchmarks.problems.task import Task, box, outcome, vector


def branin_currin(x: np.ndarray) -> Sequence[float]:
    a, b = x
    ratio = np.polyval([2300, 1900, 2092, 60], a) / np.polyval([100, 500, 4, 20], a)
    return branin(15 * x - [5, 0]), -np.expm1(-0.5 / max(b, 1e-12)) * ratio


def dtlz2(x: np.ndarray, goals: int) -> Sequence[float]:
    """DTLZ2, with its Pareto set moved off the centre of the box."""
    angles, rest = x[: goals - 1] * np.pi / 2, x[goals - 1 :]
    radius = 1 + np.sum((rest - 0.5 - OFFSETS[: len(rest)] / 2) ** 2)
    return list(radius * np.cumprod([1, *np.cos(angles)]) * [*np.sin(angles), 1])


def vehicle_safety(x: np.ndarray) -> Sequence[float]:
    """Mass, deceleration and intrusion in a crash (Liao et al., 2008)."""
    a, b, c, d, e = x
    mass = 1640.2823 + x @ [2.3573285, 2.3220035, 4.5688768, 7.7213633, 4.4559504]
    deceleration = (
        6.5856
        + x @ [1.15, -1.0427, 0.9738, 0.8364, 0]
        + np.dot([-0.3695, 0.0861, 0.3628], [a * d, a * e, b * d])
        + x**2 @ [-0.1106, 0, -0.3437, 0.1764, 0]
    )
    intrusion = (
        -0.0551
        + x @ [0.0181, 0.1024, 0.0421, 0, 0]
        + np.dot([-0.0073, 0.024, -0.0118, -0.0204, -0.008], [a * b, b * c, b * d, c * d, c * e])
        + x**2 @ [0, -0.0241, 0, 0.0109, 0]
    )
    return mass, deceleration, intrusion


def truss(x: np.ndarray) -> Sequence[float]:
    """Volume and displacement of a four-bar truss."""
    root = np.sqrt(2)
    return 200 * x @ [2, root, root, 1], 0.01 * (1 / x) @ [2, 2 * root, -2 * root, 2]


def minimise_all(
    name: str,
    function: Callable[[np.ndarray], Sequence[float]],
    bounds: Sequence[tuple[float, float]],
    reference: Sequence[float],
    budget: int,
    optimum: float,
) -> Task:
    names = [f"y{index}" for index in range(len(reference))]
    return Task(
        name=name,
        parameters=box(bounds),
        outcomes=[outcome(name, "minimize") for name in names],
        truth=lambda point: dict(zip(names, map(float, function(vector(point))), strict=True)),
        budget=budget,
        optimum=optimum,
        reference=dict(zip(names, reference, strict=True)),
    )


BRANIN_CURRIN = minimise_all("branin_currin", branin_currin, UNIT * 2, [18, 6], 40, 59.41)
DTLZ2_TWO = minimise_all(
    "dtlz2_two", lambda x: dtlz2(x, 2), UNIT * 6, [1.1] * 2, 50, 1.1**2 - np.pi / 4
)
DTLZ2_THREE = minimise_all(
    "dtlz2_three", lambda x: dtlz2(x, 3), UNIT * 5, [1.1] * 3, 40, 1.1**3 - np.pi / 6
)
VEHICLE_SAFETY = minimise_all(
    "vehicle_safety", vehicle_safety, [(1, 3)] * 5, [1864.72, 11.82, 0.2904], 40, 247.0
)
TRUSS = minimise_all(
    "truss", truss, [(1, 3), (2**0.5, 3), (2**0.5, 3), (1, 3)], [3400, 0.05], 40, 74.8
)
YIELD_AND_THROUGHPUT = replace(
    HYDROGENATION,
    name="yield_and_throughput",
    outcomes=[outcome("yield", "maximize"), outcome("log_throughput", "maximize")],
    truth=hydrogenation,
    noise={"yield": 1.5, "log_throughput": 0.02},
    reference={"yield": 20, "log_throughput": -2.5},
    optimum=133.0,
)
