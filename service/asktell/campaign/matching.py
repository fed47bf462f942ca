"""Recognises a result without an id as one of the pending points."""

import math
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from asktell.campaign.setups import Setup
from asktell.definition.parameters import Value
from asktell.engine.arrays import Array
from asktell.store.observations import Observation, Point

# Rounding that moves a value by more than this share of its scaled range is a different point.
FARTHEST = 0.01


class PendingPoints:
    def __init__(self, setup: Setup, rows: Sequence[Observation]) -> None:
        self._setup = setup
        self._rows = rows
        self._units = self._unit([row.parameters for row in rows])

    def find(self, point: Point, client: str, answered: set[int]) -> Observation | None:
        """The oldest row of the one pending point that rounds to `point`, if there is just one."""
        near = np.all(np.abs(self._units - self._unit([point])) <= FARTHEST, axis=1)
        matches = [
            row
            for row in (self._rows[i] for i in np.flatnonzero(near).tolist())
            if row.id not in answered
            and row.client in (client, "")
            and all(
                _rounds_to(self._setup, name, row.parameters[name], point[name])
                for name in self._setup.parameters
            )
        ]
        if matches and all(row.parameters == matches[0].parameters for row in matches):
            return matches[0]
        return None

    def _unit(self, points: list[Point]) -> Array:
        space = self._setup.space
        return space.axes.to_unit(space.encode(points))


def _rounds_to(setup: Setup, name: str, asked: Value, told: Value) -> bool:
    if told == asked or not setup.may_be_rounded(name, told):
        return told == asked
    last_digit = 10.0 ** int(Decimal(repr(told)).normalize().as_tuple().exponent)
    error = abs(float(told) - float(asked))
    # The second case is a rig that holds its settings in single precision.
    return error <= last_digit * 0.5000001 or math.isclose(float(told), float(asked), rel_tol=1e-6)
