"""A mixture dispensed into the wells of a plate that is heated as one."""

import numpy as np

from benchmarks.problems.shapes import bell
from benchmarks.problems.task import Point, Task, Values, outcome, real

INGREDIENTS = {"water": 40, "ethanol": 15, "glycerol": 35, "buffer": 10}
STEP = 2.5


def solubility(p: Point) -> Values:
    blend = np.prod([bell(p[name], best, 25) for name, best in INGREDIENTS.items()])
    return {"solubility": 100 * float(blend) * bell(p["temperature"], 70 - p["ethanol"] / 2, 20)}


def random_wells(count: int, rng: np.random.Generator) -> list[Point]:
    shares = rng.dirichlet(np.ones(len(INGREDIENTS)), size=count)
    return [
        dict(zip(INGREDIENTS, amounts.tolist(), strict=True))
        | {"temperature": int(rng.integers(20, 91))}
        for amounts in STEP * rng.multinomial(round(100 / STEP), shares)
    ]


PLATE = Task(
    name="plate",
    parameters=[
        *(real(name, 0, 100, step=STEP) for name in INGREDIENTS),
        real("temperature", 20, 90, step=1),
    ],
    outcomes=[outcome("solubility", "maximize")],
    truth=solubility,
    budget=96,
    noise={"solubility": 1.0},
)
PLATE_CONSTRAINTS = [" + ".join(INGREDIENTS) + " == 100"]
