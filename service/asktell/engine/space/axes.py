"""Each parameter's scale and grid, applied to whole arrays of points."""

from collections.abc import Sequence

import numpy as np

from asktell.definition.parameters import Categorical, Discrete, Parameter
from asktell.engine.arrays import Array, Mask

# Results far outside the bounds are drawn in to this many ranges, to keep the sums finite.
_FARTHEST = 1e3


class Axes:
    """A category is treated as a grid of positions with step 1, which is never scaled."""

    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self.categorical: Mask = np.array([isinstance(p, Categorical) for p in parameters])
        self.log: Mask = np.array([getattr(p, "scale", "") == "log" for p in parameters])
        # The values of the parameters whose grid is uneven.
        self.lists = {
            j: np.array(p.ordered) for j, p in enumerate(parameters) if isinstance(p, Discrete)
        }
        low, high, top, step, levels = np.array([_extent(p) for p in parameters], float).T
        self.low: Array = low
        # The last value on the grid, which may fall short of the stated bound.
        self.high: Array = top
        # 0 unless the grid is even.
        self.step: Array = step
        self.levels: Array = levels
        self.continuous: Mask = np.isinf(levels)
        self.spacing: Array = step.copy()
        for j, values in self.lists.items():
            self.spacing[j] = np.diff(values).min(initial=abs(values).max() or 1)
        self._logged = bool(self.log.any())
        self._even = np.flatnonzero(step > 0)
        self._origin = self._unlogged(low)
        span = self._unlogged(high) - self._origin
        # A constant still needs a scale, for results from before it was pinned.
        self._span = np.where(span > 0, span, np.where(self.log | (low == 0), 1, np.abs(low)))
        self._span[self.categorical] = 1

    def to_unit(self, x: Array) -> Array:
        with np.errstate(over="ignore"):
            u = (self._unlogged(x) - self._origin) / self._span
        return np.where(self.categorical, x, u.clip(-_FARTHEST, _FARTHEST))

    def from_unit(self, u: Array) -> Array:
        x = self._origin + u * self._span
        if self._logged:
            x[..., self.log] = np.exp(x[..., self.log].clip(max=700))
        return x

    def snap(self, x: Array) -> Array:
        """The nearest points inside the bounds and on the grid."""
        x = x.clip(self.low, self.high)
        if len(even := self._even):
            low, step = self.low[even], self.step[even]
            snapped = low + np.rint((x[:, even] - low) / step) * step
            # A grid that crosses zero must hit it exactly, for rules such as a == 0.
            snapped[np.abs(snapped) < 1e-9 * step] = 0
            x[:, even] = np.minimum(snapped, self.high[even])
        for j, values in self.lists.items():
            x[:, j] = values[np.searchsorted((values[1:] + values[:-1]) / 2, x[:, j])]
        return x

    def from_cube(self, cube: Array) -> Array:
        """Uniform numbers as points: even on each scale, with equal shares for a grid's levels."""
        level = np.floor(cube * np.where(self.continuous, 0, self.levels))
        x = np.where(
            (self.step > 0) & ~self.log, self.low + level * self.step, self.from_unit(cube)
        )
        for j, values in self.lists.items():
            x[:, j] = values[level[:, j].astype(int).clip(max=len(values) - 1)]
        return self.snap(x)

    def values(self, j: int) -> Array:
        """Every level of a parameter that has a grid."""
        if j in self.lists:
            return self.lists[j]
        return np.asarray(self.low[j] + self.step[j] * np.arange(self.levels[j]))

    def _unlogged(self, x: Array) -> Array:
        if not self._logged:
            return x
        x = x.copy()
        x[..., self.log] = np.log(x[..., self.log])
        return x


def _extent(parameter: Parameter) -> tuple[float, float, float, float, float]:
    """Low, high, the last value on the grid, the step and the number of levels."""
    if isinstance(parameter, Categorical):
        last = len(parameter.values) - 1
        return 0, last, last, 1, last + 1
    low, high = parameter.bounds
    if isinstance(parameter, Discrete):
        return low, high, high, 0, len(parameter.values)
    if low == high:
        return low, high, high, abs(low) or 1, 1
    if parameter.step is None:
        return low, high, high, 0, np.inf
    return low, high, parameter.nearest(high), parameter.step, parameter.last_level + 1
