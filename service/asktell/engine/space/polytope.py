"""The linear part of the constraints, treated exactly."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import block_diag, csr_array, vstack

from asktell.definition.linear import linear_comparisons
from asktell.engine.arrays import Array, Mask, Rng
from asktell.engine.space.space import Space

# Bounds the solver's work by a count, so that its answer does not depend on the clock.
_NODE_LIMIT = 2_000
_INFEASIBLE = 2
# Listing a grid is given up when a partial list grows this many times longer than is wanted.
_LISTING_SLACK = 32


class Empty(Exception):
    """The linear constraints, with the bounds and the grid, are proved to allow no point."""


@dataclass(frozen=True)
class Polytope:
    """Rows a·x <= b, or == b. Those that are not `binding` are cases inside a logical rule."""

    a: Array
    b: Array
    equality: Mask
    binding: Mask

    @classmethod
    def of(cls, space: Space) -> "Polytope":
        numbers = {space.names[j] for j in space.features.numeric}
        rows = [row for rule in space.rules for row in linear_comparisons(rule, numbers)]
        a = np.array([[row.form.get(name, 0) for name in space.names] for row in rows], float)
        return cls(
            a.reshape(len(rows), len(space.names)),
            np.array([-row.form.get("", 0) for row in rows], float),
            np.array([row.equality for row in rows], bool),
            np.array([row.binding for row in rows], bool),
        )

    def vertex(self, space: Space, low: Array, high: Array, rng: Rng) -> Array | None:
        """A grid point in a random direction, to the solver's tolerance. None if it gives up."""
        # x = origin + basis·v, where v counts steps, is a share of a range, or picks from a list.
        columns = [_variables(space, j, low[j], high[j]) for j in range(len(low))]
        origin = np.array([column.origin for column in columns])
        basis = csr_array(block_diag([column.weights[None] for column in columns]))
        widths = [len(column.weights) for column in columns]
        picks = csr_array(block_diag([np.ones((1, width)) for width in widths]))
        picks = picks[np.flatnonzero(np.array(widths) > 1)]
        a, b = self.a[self.binding], self.b[self.binding]
        size = np.abs(a * (high - low)).max(axis=1)
        size = np.where(size > 0, size, np.maximum(np.abs(b), 1e-300))
        upper = (b - a @ origin) / size
        lower = np.where(self.equality[self.binding], upper, -np.inf)
        ones = np.ones(picks.shape[0])
        most = np.repeat([column.most for column in columns], widths)
        integral = np.repeat([column.integral for column in columns], widths)
        result = milp(
            rng.standard_normal(len(most)) / np.maximum(most, 1),
            constraints=LinearConstraint(
                vstack([csr_array(a / size[:, None]) @ basis, picks]),
                np.r_[lower, ones],
                np.r_[upper, ones],
            ),
            integrality=integral,
            bounds=Bounds(0, most),
            options={"node_limit": _NODE_LIMIT, "mip_rel_gap": 1.0},
        )
        if result.status == _INFEASIBLE:
            raise Empty
        return None if result.x is None else np.asarray(origin + basis @ result.x)

    def grid(self, space: Space, low: Array, high: Array, most: int) -> Array | None:
        """Every feasible point, or None if there may be more than `most`."""
        equal = self.binding & self.equality
        a = np.vstack([self.a[self.binding], -self.a[equal]])
        b = np.r_[self.b[self.binding], -self.b[equal]]
        least = np.minimum(a * low, a * high)
        b = b + 1e-9 * (np.abs(a) @ np.maximum(np.abs(low), np.abs(high)))
        room = most * (_LISTING_SLACK if space.rules else 1)
        free = low < high
        if np.any(space.axes.levels[free] > room):
            return None
        x = np.empty((1, 0))
        for j in range(len(low)):
            values = space.axes.values(j) if free[j] else low[j, None]
            if len(x) * len(values) > room:
                return None
            x = np.column_stack([x.repeat(len(values), axis=0), np.tile(values, len(x))])
            # Drop the beginnings that no choice of the remaining parameters can make feasible.
            x = x[np.all(x @ a[:, : j + 1].T + least[:, j + 1 :].sum(axis=1) <= b, axis=1)]
        x = np.where(free, space.axes.snap(x), low)
        x = x[space.feasible(x)]
        return x if len(x) <= most else None


@dataclass(frozen=True)
class _Variables:
    origin: float
    weights: Array
    most: float
    integral: bool


def _variables(space: Space, j: int, low: float, high: float) -> _Variables:
    axes = space.axes
    if low == high or axes.continuous[j]:
        return _Variables(low, np.array([high - low]), 1, False)
    if j in axes.lists:
        return _Variables(0, axes.lists[j], 1, True)
    return _Variables(low, axes.step[j, None], axes.levels[j] - 1, True)
