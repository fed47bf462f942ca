"""What the models say at some points, worked out only as far as a score asks for it."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy

import numpy as np

from asktell.engine.arrays import Array, Indices
from asktell.engine.lazy import lazy
from asktell.engine.models.gp import GaussianProcess
from asktell.engine.models.model import Model
from asktell.engine.space.space import Space

# The step of the finite differences that carry the models' gradients through a score.
STEP = 1e-6


class Probe:
    def __init__(self, space: Space, models: Mapping[int, Model], x: Array) -> None:
        self.space, self.models, self._x = space, models, x
        self._moments: dict[int, tuple[Array, Array]] = {}
        self._distances: Array | None = None

    @lazy
    def x(self) -> Array:
        return self._x

    @lazy
    def u(self) -> Array:
        return self.space.axes.to_unit(self.x)

    @lazy
    def z(self) -> Array:
        return self.space.features.of(self.u)

    def moments(self, outcome: int) -> tuple[Array, Array]:
        """An outcome's mean and standard deviation, on its working scale."""
        if outcome not in self._moments:
            self._moments[outcome] = self._predicted(self.models[outcome])
        return self._moments[outcome]

    def squared_distances(self, known: Array) -> Array:
        """To the known points, which are the same for every score that shares this probe."""
        if self._distances is None:
            self._distances = self.space.features.squared_distances(self.u, known)
        return self._distances

    def doubting(self, change: Callable[[Array], Array], outcomes: Iterable[int]) -> "Probe":
        """The same, with a change to these outcomes' standard deviations."""
        scaled = {j: (self.moments(j)[0], change(self.moments(j)[1])) for j in outcomes}
        other = copy(self)
        other._moments = self._moments | scaled
        return other

    def _predicted(self, model: Model) -> tuple[Array, Array]:
        return model.moments(self.z)


class Stencil(Probe):
    """Each centre, followed by one point a STEP away from it along each of some columns.

    The models are evaluated at the centres alone, and extended by their analytic gradients. So
    any score that is written for a probe can be differentiated for the price of its arithmetic.
    """

    def __init__(
        self, space: Space, models: Mapping[int, Model], centres: Array, columns: Indices
    ) -> None:
        """`centres` are scaled points."""
        super().__init__(space, models, centres)
        self._centres, self._columns = centres, columns

    @lazy
    def u(self) -> Array:
        steps = np.zeros((1 + len(self._columns), self._centres.shape[1]))
        steps[np.arange(1, len(steps)), self._columns] = STEP
        return (self._centres[:, None] + steps).reshape(-1, steps.shape[1])

    @lazy
    def x(self) -> Array:
        return self.space.axes.from_unit(self.u)

    @lazy
    def _features(self) -> tuple[Array, Array]:
        """The centres as every model sees them, and how far a STEP moves each feature."""
        features = self.space.features
        z, nudged = features.of(self._centres), self._centres.copy()
        nudged[:, self._columns] += STEP
        return z, features.of(nudged) - z

    def _predicted(self, model: Model) -> tuple[Array, Array]:
        assert isinstance(model, GaussianProcess)
        z, steps = self._features
        mean, std, gradients = model.posterior.slopes(z)
        columns = np.searchsorted(self.space.features.numeric, self._columns)
        both = np.zeros((2, len(mean), 1 + len(columns)))
        both[:, :, 1:] = (gradients * steps)[:, :, columns]
        both[0] += mean[:, None]
        both[1] += std[:, None]
        return both[0].ravel(), np.maximum(both[1], std[:, None] / 2).ravel()
