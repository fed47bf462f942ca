"""Many points that walk through a constrained region together.

A step picks a direction that keeps the equalities, and a length within the linear inequalities.
It is kept if it takes the point no farther from meeting all the rules. So feasible points stay
feasible, and the others work their way in, whatever mix of logic and curves the rules hold.
"""

import numpy as np

from asktell.engine.arrays import Array, Indices, Mask, Rng
from asktell.engine.space.directions import Directions, circuits
from asktell.engine.space.polytope import Polytope
from asktell.engine.space.space import Space

# The shares of steps that go as far as they can, and that stop exactly where a comparison turns.
# Without them, no walk over real numbers would ever land on a face or on a == 0.
_TO_AN_END = 0.1
_TO_A_LANDMARK = 0.2


class Walk:
    def __init__(
        self, space: Space, polytope: Polytope, low: Array, high: Array, movable: Mask, rng: Rng
    ) -> None:
        self._space, self._polytope, self._low, self._high = space, polytope, low, high
        self._movable = movable
        keeping = circuits(polytope, movable, high - low, rng)
        self._keeping = Directions.of(keeping, space.axes)
        # Only a step along one axis can close the gap in an equality.
        self._repairing = Directions.of(np.vstack([keeping, np.eye(len(low))[movable]]), space.axes)
        # The parameters that cannot change alone, as an equality holds them.
        self.tied: Mask = np.any(polytope.a[polytope.binding & polytope.equality] != 0, axis=0)
        self._walls = polytope.binding & ~polytope.equality
        self._cases = np.flatnonzero(~polytope.binding)

    def repair(self, x: Array, steps: int, rng: Rng, patience: float = np.inf) -> Array:
        """The points that become feasible within so many steps, if any does within `patience`."""
        violation = self._space.violation(x)
        landmarks = np.arange(len(self._polytope.b))
        for step in range(steps if len(self._repairing.lead) else 0):
            astray = np.flatnonzero(violation)
            if len(astray) <= len(x) // 4 or (step >= patience and len(astray) == len(x)):
                break
            reach = 10 ** rng.uniform(-3, 1, (len(astray), 1))
            moved = self._step(x[astray], self._repairing, landmarks, reach, rng)
            after = self._space.violation(moved)
            kept = after <= violation[astray]
            x[astray[kept]], violation[astray[kept]] = moved[kept], after[kept]
        return np.asarray(x[violation == 0])

    def wander(self, x: Array, steps: int, reach: Array, rng: Rng) -> Array:
        """Feasible points, moved. `reach` is a step's size as a share of each range; 1 is any."""
        for _ in range(steps if len(self._keeping.lead) else 0):
            moved = self._step(x, self._keeping, self._cases, reach, rng)
            x = np.where(self._space.feasible(moved)[:, None], moved, x)
        return x

    def _step(
        self, x: Array, directions: Directions, landmarks: Indices, reach: Array, rng: Rng
    ) -> Array:
        axes, rows = self._space.axes, np.arange(len(x))
        chosen = rng.integers(len(directions.lead), size=len(x))
        vector, lead = directions.vectors[chosen], directions.lead[chosen]
        quantum, start = directions.quantum[chosen], x[rows, lead]
        slack = self._polytope.b - x @ self._polytope.a.T
        rate = vector @ self._polytope.a.T
        rate[np.abs(rate) < 1e-12 * (np.abs(vector) @ np.abs(self._polytope.a.T))] = 0
        least, most = self._room(x, vector, slack[:, self._walls], rate[:, self._walls])

        reach = np.broadcast_to(reach, x.shape)[rows, lead]
        anywhere = (reach >= 1) | axes.categorical[lead]
        # Half a step beyond each end gives a grid's first and last level their full share.
        draw, jump = rng.random(len(x)), rng.standard_normal(len(x))
        length = least - quantum / 2 + draw * (most - least + quantum)
        near = jump * np.maximum(reach * (self._high - self._low)[lead], axes.spacing[lead])
        length = np.where(anywhere, length, near)
        if (log := axes.log[lead]).any():
            ends = np.log(np.maximum(start + np.array([least, most]), self._low[lead])[:, log])
            decades = np.log(self._high[lead][log] / self._low[lead][log])
            nearby = np.log(start[log]) + (jump * reach)[log] * decades
            target = np.where(anywhere[log], ends[0] + draw[log] * (ends[1] - ends[0]), nearby)
            length[log] = np.exp(target.clip(*ends)) - start[log]
        kind = rng.random(len(x))
        length = np.where(kind < _TO_AN_END, np.where(draw < 0.5, least, most), length)
        if len(landmarks):
            # One of the comparisons that this direction changes, at random.
            affected = rate[:, landmarks] != 0
            mark = landmarks[(affected * rng.random(affected.shape)).argmax(axis=1)]
            aims = (kind > 1 - _TO_A_LANDMARK) & affected.any(axis=1)
            length[aims] = slack[rows, mark][aims] / rate[rows, mark][aims]
        length = length.clip(least, most)
        if (stepped := quantum > 0).any():
            q = quantum[stepped]
            fewest, farthest = np.ceil(least[stepped] / q - 1e-9), most[stepped] / q + 1e-9
            length[stepped] = q * np.rint(length[stepped] / q).clip(fewest, np.floor(farthest))
        if axes.lists:
            length = axes.snap(x + length[:, None] * vector)[rows, lead] - start
        moved = x + length[:, None] * vector
        # What is left of a quantity that was moved away entirely is rounding error.
        moved[np.abs(moved) < 1e-13 * np.abs(x)] = 0
        return np.where(self._movable, axes.snap(moved), x)

    def _room(self, x: Array, vector: Array, slack: Array, rate: Array) -> tuple[Array, Array]:
        """How far each point can go backwards and forwards."""
        slack = np.maximum(np.hstack([slack, self._high - x, x - self._low]), 0)
        rate = np.hstack([rate, vector, -vector])
        distance = slack / np.where(rate == 0, 1, rate)
        return (
            np.where(rate < 0, distance, -np.inf).max(axis=1),
            np.where(rate > 0, distance, np.inf).min(axis=1),
        )
