"""Test functions of a vector, all minimised. None has its optimum at the centre of its box."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.problems.task import Task, box, outcome, vector

Function = Callable[[np.ndarray], float]

OFFSETS = np.array([0.43, -0.58, 0.27, -0.36, 0.62, -0.21, 0.51, -0.47])


@cache
def rotation(size: int) -> np.ndarray:
    """A fixed orthogonal matrix (the DCT-IV), which takes a function's valleys off the axes."""
    half = np.arange(size) + 0.5
    return np.sqrt(2 / size) * np.cos(np.pi / size * np.outer(half, half))


def turned(x: np.ndarray) -> np.ndarray:
    """A point of [-1, 1]^d, seen from an off-centre origin along rotated axes."""
    return rotation(len(x)) @ (x - OFFSETS[: len(x)])


def branin(x: np.ndarray) -> float:
    valley = x[1] - 5.1 / (4 * np.pi**2) * x[0] ** 2 + 5 / np.pi * x[0] - 6
    return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x[0]) + 10


def camel(x: np.ndarray) -> float:
    a, b = x
    return (4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + 4 * (b**2 - 1) * b**2


def goldstein_price(x: np.ndarray) -> float:
    a, b = x
    first = 19 - 14 * a + 3 * a**2 - 14 * b + 6 * a * b + 3 * b**2
    second = 18 - 32 * a + 12 * a**2 + 48 * b - 36 * a * b + 27 * b**2
    return (1 + (a + b + 1) ** 2 * first) * (30 + (2 * a - 3 * b) ** 2 * second)


def beale(x: np.ndarray) -> float:
    return np.sum((np.array([1.5, 2.25, 2.625]) - x[0] + x[0] * x[1] ** np.arange(1, 4)) ** 2)


def rosenbrock(x: np.ndarray) -> float:
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def ellipsoid(x: np.ndarray) -> float:
    return np.logspace(0, 3, len(x)) @ turned(x) ** 2


def ackley(x: np.ndarray) -> float:
    funnel = 20 * np.exp(-0.2 * np.sqrt(np.mean(x**2)))
    return 20 + np.e - funnel - np.exp(np.mean(np.cos(2 * np.pi * x)))


def rastrigin(x: np.ndarray) -> float:
    z = 5.12 * (x - OFFSETS[: len(x)])
    return np.sum(z**2 + 10 - 10 * np.cos(2 * np.pi * z))


def levy(x: np.ndarray) -> float:
    w = 1 + (x - 1) / 4
    middle = np.sum((w[:-1] - 1) ** 2 * (1 + 10 * np.sin(np.pi * w[:-1] + 1) ** 2))
    last = (w[-1] - 1) ** 2 * (1 + np.sin(2 * np.pi * w[-1]) ** 2)
    return np.sin(np.pi * w[0]) ** 2 + middle + last


def styblinski_tang(x: np.ndarray) -> float:
    return np.sum(x**4 - 16 * x**2 + 5 * x) / 2


def michalewicz(x: np.ndarray) -> float:
    return -np.sum(np.sin(x) * np.sin(np.arange(1, len(x) + 1) * x**2 / np.pi) ** 20)


def terraces(x: np.ndarray) -> float:
    """Flat steps down to a hollow, in a plain that gives no hint of it."""
    return min(np.floor(40 * np.linalg.norm(turned(x) * np.linspace(0.6, 1.4, len(x)))), 45)


def bowl_on_bounds(x: np.ndarray) -> float:
    """A coupled bowl on a slope, whose lowest point has three parameters on a bound."""
    lowest = np.concatenate([[1, -1, 1], OFFSETS[3 : len(x)]])
    z = rotation(len(x)) @ (x - lowest)
    return np.linspace(0.3, 3, len(x)) @ z**2 + np.sum(np.abs(x - lowest)[:3])


def powers_on_bounds(x: np.ndarray) -> float:
    """A sum of different powers and a coupling, lowest with three parameters on a bound."""
    z = x - np.concatenate([OFFSETS[: len(x) - 3], [-1, -1, 1]])
    return np.sum(np.abs(z) ** np.linspace(3, 1, len(x))) + np.mean(np.cumsum(z) ** 2)


def wells(x: np.ndarray, sharpness: Sequence, centres: Sequence) -> float:
    """Hartmann's family: four Gaussian wells of unequal depth."""
    distances = np.sum(np.array(sharpness) * (x - np.array(centres) / 1e4) ** 2, axis=1)
    return -np.array([1.0, 1.2, 3.0, 3.2]) @ np.exp(-distances)


def hartmann3(x: np.ndarray) -> float:
    centres = [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]]
    return wells(x, [[3, 10, 30], [0.1, 10, 35]] * 2, centres)


def hartmann6(x: np.ndarray) -> float:
    sharpness = [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
    centres = [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
    return wells(x, sharpness, centres)


def peaks(x: np.ndarray) -> float:
    """Three rotated, elongated wells, of which the deepest is the narrowest."""
    z = turned(x)
    stretch = np.linspace(0.3, 2.2, len(x))
    deepest = 10 * np.exp(-stretch @ z**2)
    broad = 7 * np.exp(-0.6 * stretch[::-1] @ (z - turned(-OFFSETS[: len(x)])) ** 2)
    aside = 5 * np.exp(-0.8 * np.sum((x - 0.6) ** 2))
    return -max(deepest, broad, aside)


def minimise(
    name: str,
    function: Function,
    bounds: Sequence[tuple[float, float]],
    budget: int,
    optimum: float,
) -> Task:
    return Task(
        name=name,
        parameters=box(bounds),
        outcomes=[outcome("y", "minimize")],
        truth=lambda point: {"y": float(function(vector(point)))},
        budget=budget,
        optimum=optimum,
    )


def embedded(task: Task, dimensions: int, budget: int) -> Task:
    """The same function among idle parameters, with its own spread evenly through them."""
    size = len(task.parameters)
    active = [1 + index * (dimensions // size) for index in range(size)]
    bounds = [(0.0, 1.0)] * dimensions
    for place, parameter in zip(active, task.parameters, strict=True):
        bounds[place] = parameter["low"], parameter["high"]
    return replace(
        task,
        name=f"{task.name}_in_{dimensions}",
        parameters=box(bounds),
        truth=lambda point: task.truth({f"x{i}": point[f"x{j}"] for i, j in enumerate(active)}),
        budget=budget,
    )


UNIT, SYMMETRIC = [(0.0, 1.0)], [(-1.0, 1.0)]

ACKLEY5 = minimise("ackley5", ackley, [(-10, 25)] * 5, 50, 0.0)
BEALE = minimise("beale", beale, [(-4.5, 4.5)] * 2, 40, 0.0)
BOWL8 = minimise("bowl8_on_bounds", bowl_on_bounds, SYMMETRIC * 8, 50, 0.0)
BRANIN = minimise("branin", branin, [(-5, 10), (0, 15)], 30, 0.397887)
CAMEL = minimise("camel", camel, [(-1.5, 3), (-2, 1.4)], 30, -1.031628)
ELLIPSOID4 = minimise("ellipsoid4", ellipsoid, SYMMETRIC * 4, 50, 0.0)
GOLDSTEIN_PRICE = minimise("goldstein_price", goldstein_price, [(-2, 2)] * 2, 40, 3.0)
HARTMANN3 = minimise("hartmann3", hartmann3, UNIT * 3, 30, -3.86278)
HARTMANN6 = minimise("hartmann6", hartmann6, UNIT * 6, 50, -3.32237)
HARTMANN6_IN_20 = embedded(HARTMANN6, 20, 60)
LEVY4 = minimise("levy4", levy, [(-10, 5), (-4, 11)] * 2, 50, 0.0)
LEVY4_IN_30 = embedded(LEVY4, 30, 60)
MICHALEWICZ3 = minimise(
    "michalewicz3", michalewicz, [(0, np.pi), (0.9, np.pi), (0, np.pi)], 40, -2.760395
)
PEAKS6 = minimise("peaks6", peaks, [(-0.7, 1.3)] * 6, 50, -10.0)
POWERS8 = minimise("powers8_on_bounds", powers_on_bounds, SYMMETRIC * 8, 50, 0.0)
RASTRIGIN5 = minimise("rastrigin5", rastrigin, [(-0.7, 1.3)] * 5, 50, 0.0)
ROSENBROCK4 = minimise("rosenbrock4", rosenbrock, [(-8, 3), (-2, 9)] * 2, 50, 0.0)
STYBLINSKI_TANG4 = minimise("styblinski_tang4", styblinski_tang, [(-5, 5)] * 4, 50, -156.66466)
TERRACES4 = minimise("terraces4", terraces, SYMMETRIC * 4, 40, 0.0)
