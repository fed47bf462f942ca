"""The one place that says what a point is, whether it is allowed, and when two are the same."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from asktell.definition.experiment import Definition
from asktell.definition.expressions import Expression
from asktell.definition.models import Gp
from asktell.definition.parameters import Categorical, Parameter, Value
from asktell.engine.arrays import Array, Mask
from asktell.engine.space.axes import Axes
from asktell.engine.space.evening import evenings
from asktell.engine.space.features import Features

# Two reals are the same within this share of their scaled range.
SAME = 1e-4
# Two grid values are the same within this share of a step.
_SAME_LEVEL = 1e-3
# What a rig really ran may miss the bounds, the grid or a rule by this share.
SLIP = 0.01


class Space:
    def __init__(self, definition: Definition, pool: Array | None) -> None:
        self.parameters = definition.parameters
        self.names = [parameter.name for parameter in self.parameters]
        self.column = {name: j for j, name in enumerate(self.names)}
        self.rules = definition.rules
        self.axes = Axes(self.parameters)
        warps = isinstance(definition.model, Gp) and definition.model.warps
        self.features = Features(self.parameters, evenings(self.axes, pool) if warps else {})

    def encode(self, points: Sequence[Mapping[str, Any]]) -> Array:
        """Points as rows, with NaN for a value that is missing or cannot be placed."""
        x = np.empty((len(points), len(self.parameters)))
        for j, parameter in enumerate(self.parameters):
            told: list[Any] = [point.get(parameter.name) for point in points]
            if isinstance(parameter, Categorical):
                x[:, j] = [_position(parameter, value) for value in told]
            else:
                x[:, j] = [np.nan if isinstance(value, str) else value for value in told]
        x[self.axes.log & (x <= 0)] = np.nan
        return x

    def decode(self, x: Array) -> list[dict[str, Value]]:
        """Rows as points, with each number on a grid exactly as it would be typed."""
        return [
            {p.name: _decoded(p, value) for p, value in zip(self.parameters, row, strict=True)}
            for row in x.tolist()
        ]

    def violation(self, x: Array) -> Array:
        """0 for points that meet every constraint; larger the farther they are from it."""
        return sum((self._violation(rule, x) for rule in self.rules), np.zeros(len(x)))

    def feasible(self, x: Array) -> Mask:
        return np.asarray(self.violation(x) == 0)

    def broken_constraints(self, point: Array) -> list[str]:
        """The constraints that one point breaks, of those that can be checked on it."""
        absent = {name for name, value in zip(self.names, point, strict=True) if np.isnan(value)}
        return [
            rule.text
            for rule in self.rules
            if absent.isdisjoint(rule.names) and self._violation(rule, point[None]).any()
        ]

    def contains(self, x: Array) -> Mask:
        """Whether points are inside the bounds, on the grid and feasible."""
        rounding = 1e-9 * self.axes.step + 1e-15 * np.abs(x) * (self.axes.step > 0)
        inside: Mask = np.all(np.abs(self.axes.snap(x) - x) <= rounding, axis=1)
        inside[inside] = self.feasible(x[inside])
        return inside

    def nearly_contains(self, x: Array) -> Mask:
        """The same but for a rig's slips: a mixture as weighed may sum to 99.9."""
        gaps = np.abs(self.axes.to_unit(self.axes.snap(x)) - self.axes.to_unit(x))
        inside: Mask = np.all(gaps <= SLIP, axis=1)
        for rule in self.rules:
            inside[inside] = self._violation(rule, x[inside]) <= self._slack(rule)
        return inside

    def keys(self, x: Array) -> Array:
        """Coordinates in which two points are the same if none differs by more than 1."""
        axes = self.axes
        with np.errstate(over="ignore"):
            level = (x - axes.low) / np.where(axes.continuous, 1, axes.spacing * _SAME_LEVEL)
        return np.where(axes.continuous, axes.to_unit(x) / SAME, level.clip(-1e20, 1e20))

    def same(self, x: Array, others: Array) -> Mask:
        """Whether each row is the same point as any of the others."""
        return PointSet(self, others).holds(x)

    def _slack(self, rule: Expression) -> float:
        """A slip of the ranges, as a violation: a share of both sides of a comparison together."""
        columns = [j for j in self.features.numeric.tolist() if self.names[j] in rule.names]
        ends = np.array([self.axes.low, self.axes.high])[:, columns]
        return float(SLIP / 2 * np.ptp(ends, axis=0).sum() / (np.abs(ends).max(axis=0).sum() or 1))

    def _violation(self, rule: Expression, x: Array) -> Array:
        return rule.violation(lambda name: x[:, self.column[name]])


class PointSet:
    """Points that can be looked up quickly, however many there are."""

    def __init__(self, space: Space, x: Array) -> None:
        self._space = space
        self._added = x[:0]
        self._trees = [self._tree(x)]

    def __len__(self) -> int:
        return sum(tree.n for tree in self._trees)

    def add(self, x: Array) -> None:
        self._added = np.vstack([self._added, x])
        self._trees[1:] = [self._tree(self._added)]

    def holds(self, x: Array) -> Mask:
        """Whether each row is the same point as one of the set."""
        held = np.zeros(len(x), dtype=bool)
        whole = placed(x)
        keys = self._space.keys(x[whole])
        for tree in self._trees:
            nearest = tree.query(keys, p=np.inf, distance_upper_bound=1 + 1e-9)[0]
            held[whole] |= np.isfinite(nearest)
        return held

    def _tree(self, x: Array) -> "cKDTree[None, None]":
        return cKDTree(self._space.keys(x[placed(x)]), balanced_tree=False, compact_nodes=False)


def placed(x: Array) -> Mask:
    """Which rows have a usable value for every parameter."""
    return np.asarray(~np.isnan(x).any(axis=1))


def _position(parameter: Categorical, value: Any) -> float:
    if value is not None and value not in parameter.positions:
        # A value that was unknown when it was told may match a category added since.
        value = parameter.read(value)
    return parameter.positions.get(value, np.nan)


def _decoded(parameter: Parameter, value: float) -> Value:
    if isinstance(parameter, Categorical):
        return parameter.categories[int(value)]
    return parameter.read(value) if parameter.type != "real" or parameter.step else value + 0.0
