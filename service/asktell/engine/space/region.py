"""The points that one ask may choose from: a list of them, or ranges to sample and move in."""

from dataclasses import dataclass

import numpy as np

from asktell.engine.arrays import Array, Mask, Rng
from asktell.engine.space.interior import Interior
from asktell.engine.space.space import Space


@dataclass(frozen=True)
class Region:
    """A parameter that is held has low == high."""

    space: Space
    low: Array
    high: Array
    # A pool, or all of a small grid.
    listed: Array | None = None
    interior: Interior | None = None

    @property
    def free(self) -> Mask:
        return self.low < self.high

    def held(self, x: Array) -> Array:
        """Points with the held parameters put in."""
        return np.where(self.free, x, self.low)

    def inside(self, x: Array) -> Array:
        """Those of the points that are feasible once they are moved onto the grid and held."""
        x = self.held(self.space.axes.snap(x))
        return x[self.space.feasible(x)]

    def sample(self, count: int, rng: Rng) -> Array:
        if self.listed is not None:
            size = min(count, len(self.listed))
            return self.listed[rng.choice(len(self.listed), size, replace=False)]
        x = self.held(self.space.axes.from_cube(rng.random((count, len(self.low)))))
        if (interior := self.interior) is None:
            return x
        starts = interior.points[rng.integers(len(interior.points), size=count)]
        return interior.walk.wander(np.where(interior.ruled, starts, x), 3, np.ones(1), rng)

    def neighbours(self, x: Array, reach: Array, rng: Rng, among: Mask | None = None) -> Array:
        """A feasible point near each of x. `reach` is a step's size as a share of each range."""
        axes, interior = self.space.axes, self.interior
        loose = self.free if among is None else self.free & among
        if interior is not None:
            loose = loose & ~interior.ruled
            moved = interior.walk.wander(x, 2, reach, rng)
            x = np.where(rng.random((len(x), 1)) < (0.75 if loose.any() else 1), moved, x)
        if not loose.any():
            return x
        draw = rng.random(x.shape)
        # Some points change in a parameter or two, and some in nearly all.
        share = np.maximum(rng.random((len(x), 1)), 1.5 / loose.sum())
        nudged = loose & ~axes.categorical & (draw < share)
        jump = rng.standard_normal(x.shape)
        # On a coarse grid, a short step must still be able to reach the next level.
        near = axes.from_unit(axes.to_unit(x) + jump * reach) + 0.7 * jump * axes.spacing
        x = np.where(nudged, axes.snap(near), x)
        if (gridded := loose & ~axes.continuous).any():
            chance = np.where(axes.categorical, 1, 0.25) / (1 + loose.sum())
            redrawn = gridded & (rng.random(x.shape) < chance)
            x = np.where(redrawn, axes.from_cube(rng.random(x.shape)), x)
        return x
