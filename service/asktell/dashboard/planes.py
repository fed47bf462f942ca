"""The points that a cut through the space passes, and how far other points lie from it."""

import numpy as np

from asktell.definition.linear import Form, linear_comparisons
from asktell.engine.arrays import Array
from asktell.engine.space.space import Space


class Plane:
    """Some columns vary, and the others stay at the anchor unless they must make up a total."""

    def __init__(self, space: Space, anchor: Array, columns: tuple[int, ...]) -> None:
        self._space, self._anchor, self.columns = space, anchor, columns
        varied = {space.names[j] for j in columns}
        numbers = [name for name, j in space.column.items() if not space.axes.categorical[j]]
        self._totals = [
            comparison.form
            for rule in space.rules
            for comparison in linear_comparisons(rule, numbers)
            if comparison.equality and comparison.binding and varied & comparison.form.keys()
        ]
        tied = {name for total in self._totals for name in total} - varied
        self.balancing = [name for name in space.names if name in tied]
        self.held = {
            name: value
            for name, value in space.decode(anchor[None])[0].items()
            if name not in varied | tied
        }

    def points(self, values: Array) -> Array:
        """From the values of the columns that vary, a row for each point."""
        x = np.tile(self._anchor, (len(values), 1))
        x[:, self.columns] = values
        for total in self._totals:
            self._balance(x, total)
        return x

    def distances(self, x: Array) -> Array:
        """In shares of the other parameters' ranges. Another category is a whole range away."""
        axes = self._space.axes
        gaps = axes.to_unit(x) - axes.to_unit(self.points(x[:, self.columns]))
        return np.asarray(np.linalg.norm(np.where(axes.categorical, gaps != 0, gaps), axis=1))

    def _balance(self, x: Array, total: Form) -> None:
        """The other parts of a mixture keep their proportions, as far as their bounds allow."""
        axes = self._space.axes
        weights = np.array([total.get(name, 0) for name in self._space.names])
        free = weights != 0
        free[list(self.columns)] = False
        for shares in ((self._anchor - axes.low) * free, (axes.high - axes.low) * free):
            if slope := shares @ weights:
                moved = x - np.outer((x @ weights + total.get("", 0)) / slope, shares)
                x[:, free] = moved.clip(axes.low, axes.high)[:, free]
                return
