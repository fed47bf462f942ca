"""One small experiment of each kind that the pages treat differently."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tests.support.lab import Experiment, Json, Lab, categorical, integer, real

_PLANE = [real("a"), real("b")]


def _hill(a: float, b: float) -> float:
    return 10 - 9 * (a - 0.6) ** 2 - 4 * (b - 0.3) ** 2


@dataclass(frozen=True)
class Kind:
    keys: Json
    measure: Callable[..., Any]
    #: Headings of the plots that it must have.
    plots: tuple[str, ...]
    results: int = 14

    def start(self, lab: Lab) -> Experiment:
        """With its first results, one more that the model chose, and a pending point."""
        experiment = lab.create(**self.keys, initial={"count": self.results})
        experiment.run(self.measure, 1, count=self.results)
        experiment.run(self.measure, 1)
        experiment.ask(client="rig-1")
        return experiment


_USUAL = ("Progress", "Predicted against measured", "Along a", "Map of a and b")

KINDS = {
    "plain": Kind({"parameters": _PLANE}, _hill, (*_USUAL, "Convergence", "What matters")),
    "one parameter": Kind(
        {"parameters": [real("a", 1e-6, 1, scale="log")]},
        lambda a: -((math.log10(a) + 3) ** 2),
        ("Progress", "Along a"),
    ),
    "pool": Kind(
        {
            "parameters": _PLANE,
            "candidates": [{"a": i / 5, "b": k / 5} for i in range(6) for k in range(6)],
        },
        _hill,
        _USUAL,
    ),
    "categories only": Kind(
        {"parameters": [categorical("a", *"PQRST"), categorical("b", *"VWXY")]},
        lambda a, b: 2 * ord(a) - ord(b),
        _USUAL,
    ),
    "several goals": Kind(
        {
            "parameters": _PLANE,
            "outcomes": [{"name": "y", "goal": "maximize"}, {"name": "cost", "goal": "minimize"}],
        },
        lambda a, b: {"y": _hill(a, b), "cost": a + b},
        (*_USUAL, "Pareto front"),
    ),
    "learn": Kind(
        {"parameters": _PLANE, "outcomes": [{"name": "y", "goal": "learn"}]}, _hill, _USUAL[1:]
    ),
    "objective": Kind(
        {
            "parameters": _PLANE,
            "outcomes": [{"name": "y"}, {"name": "cost"}],
            "objective": "y - 2*cost",
        },
        lambda a, b: {"y": _hill(a, b), "cost": a + b},
        _USUAL,
    ),
    "target and limit": Kind(
        {
            "parameters": [real("a"), integer("b", 1, 4)],
            "outcomes": [
                {"name": "y", "goal": "target", "target": 3},
                {"name": "cost", "goal": "record", "max": 0.8},
            ],
        },
        lambda a, b: {"y": a + b, "cost": a},
        _USUAL,
    ),
    "constraints": Kind({"parameters": _PLANE, "constraints": ["a + b <= 1"]}, _hill, _USUAL),
    "mixture": Kind(
        {"parameters": [*_PLANE, real("c")], "constraints": ["a + b + c == 1"]},
        lambda a, b, c: _hill(a, b),
        _USUAL,
    ),
    "failures": Kind(
        {"parameters": _PLANE}, lambda a, b: None if a > 0.75 else _hill(a, b), _USUAL
    ),
    "no uncertainty": Kind(
        {"parameters": _PLANE, "model": "linear", "acquisition": "mean"}, _hill, _USUAL
    ),
    "only failures": Kind({"parameters": _PLANE}, lambda a, b: None, (), results=3),
    "equal results": Kind({"parameters": _PLANE}, lambda a, b: 0, ("Progress",), results=3),
}
