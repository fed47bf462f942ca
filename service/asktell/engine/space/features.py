"""Points as the models see them."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial.distance import cdist

from asktell.definition.parameters import Categorical, Parameter
from asktell.engine.arrays import Array, Indices
from asktell.engine.space.evening import Evening

# Longer lists of descriptors are cut to this many principal components.
_MAX_COMPONENTS = 32


class Features:
    """Columns come in groups that share a length scale: a number, a category, its descriptors."""

    def __init__(self, parameters: Sequence[Parameter], evenings: Mapping[int, Evening]) -> None:
        self._evenings = evenings
        is_number = np.array([not isinstance(p, Categorical) for p in parameters])
        self.numeric: Indices = np.flatnonzero(is_number)
        self._categories: list[tuple[int, int]] = []
        self._described: list[tuple[int, int, Array]] = []
        # Each group's name, and the parameter that it belongs to.
        owners: list[int] = self.numeric.tolist()
        self.names = [parameters[j].name for j in owners]
        widths = [1] * len(owners)
        for j, parameter in enumerate(parameters):
            if not isinstance(parameter, Categorical):
                continue
            self._categories.append((j, sum(widths)))
            self.names.append(parameter.name)
            owners.append(j)
            widths.append(len(parameter.positions))
            if parameter.descriptors:
                table = _descriptor_table(parameter)
                self._described.append((j, sum(widths), table))
                self.names.append(f"{parameter.name}.descriptors")
                owners.append(j)
                widths.append(table.shape[1])
        self.owner: Indices = np.array(owners, dtype=np.intp)
        # The group of each column.
        self.group: Indices = np.repeat(np.arange(len(widths)), widths)

    def of(self, u: Array) -> Array:
        return self.plain(self.evened(u))

    def evened(self, u: Array) -> Array:
        if self._evenings:
            u = u.copy()
            for j, evening in self._evenings.items():
                u[:, j] = evening(u[:, j])
        return u

    def plain(self, u: Array) -> Array:
        """With no levels evened out, so that clusters stay clusters."""
        if not self._categories:
            return u - 0.5
        z = np.zeros((len(u), len(self.group)))
        z[:, : len(self.numeric)] = u[:, self.numeric] - 0.5
        for j, start in self._categories:
            # This puts two different categories 1 apart.
            z[np.arange(len(u)), start + u[:, j].astype(int)] = np.sqrt(0.5)
        for j, start, table in self._described:
            z[:, start : start + table.shape[1]] = table[u[:, j].astype(int)]
        return z

    def squared_distances(self, u: Array, others: Array) -> Array:
        """Between scaled points, with two different categories 1 apart."""
        squares: Array = cdist(u[:, self.numeric], others[:, self.numeric], "sqeuclidean")
        for j, _ in self._categories:
            squares += u[:, j, None] != others[:, j]
        return squares


def _descriptor_table(parameter: Categorical) -> Array:
    """Standardised so that two categories are 1 apart on average, whatever the units."""
    given = np.array(list(parameter.descriptors.values()))
    given = given / np.maximum(np.abs(given).max(axis=0), 1e-300)
    spread = given.std(axis=0)
    given = (given - given.mean(axis=0)) / np.where(spread > 1e-12, spread, np.inf)
    left, sizes, _ = np.linalg.svd(given, full_matrices=False)
    components = (left * sizes)[:, :_MAX_COMPONENTS]
    # A retired category without descriptors sits at the centre.
    table = np.zeros((len(parameter.positions), components.shape[1]))
    table[[parameter.positions[category] for category in parameter.descriptors]] = components
    return table / (np.sqrt(2 * components.var(axis=0).sum()) or 1)
