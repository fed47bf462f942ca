"""Spaces a number's levels more evenly, where they come from a list or a pool.

Whoever lists 1, 3, 7, 28 and 365 days expects about as much change from each to the next. A model
with one length scale for the whole range would take the first four for nearly the same.
"""

from dataclasses import dataclass

import numpy as np

from asktell.engine.arrays import Array
from asktell.engine.space.axes import Axes

# Not the whole way: a pool's levels may differ by no more than the error in setting them.
_SHARE = 0.6
_MAX_KNOTS = 33
_MAX_ROWS = 10_000
# Levels that would move by less than this share of their span are even already.
_NEGLIGIBLE = 0.02


@dataclass(frozen=True)
class Evening:
    """A rising, piecewise linear map of one scaled column, which keeps the outermost levels."""

    knots: Array
    shifts: Array

    def __call__(self, u: Array) -> Array:
        return np.asarray(u + np.interp(u, self.knots, self.shifts))


def evenings(axes: Axes, pool: Array | None) -> dict[int, Evening]:
    found = {}
    for j, levels in _levels(axes, pool).items():
        places = np.linspace(0, len(levels) - 1, min(len(levels), _MAX_KNOTS)).round().astype(int)
        knots, span = levels[places], levels[-1] - levels[0]
        shifts = _SHARE * (levels[0] + span * places / (len(levels) - 1) - knots)
        if np.abs(shifts).max() > _NEGLIGIBLE * span:
            found[j] = Evening(knots, shifts)
    return found


def _levels(axes: Axes, pool: Array | None) -> dict[int, Array]:
    """The different scaled values of each number that has more than two, in order."""
    if pool is None:
        size = max(map(len, axes.lists.values()), default=0)
        rows = np.tile(axes.low, (size, 1))
        for j, values in axes.lists.items():
            rows[:, j] = np.resize(values, size)
    elif len(rows := pool) > _MAX_ROWS:
        # Not every so many rows, which in a listed grid could miss most levels.
        rows = pool[np.random.default_rng(0).integers(len(pool), size=_MAX_ROWS)]
    u, numeric = axes.to_unit(rows), np.flatnonzero(~axes.categorical).tolist()
    columns = {j: np.unique(u[~np.isnan(u[:, j]), j]) for j in numeric}
    return {j: levels for j, levels in columns.items() if len(levels) > 2}
