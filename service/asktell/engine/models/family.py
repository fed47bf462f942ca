"""The kernels that a fit chooses among, and how each hyperparameter changes them.

θ = (log length scale of each group of columns, tilt of each pair of numbers,
     log variances of the main effects, the signal and the noise)
"""

from dataclasses import dataclass

import numpy as np

from asktell.engine.arrays import Array, Indices
from asktell.engine.lazy import lazy
from asktell.engine.models.effects import Effects
from asktell.engine.models.kernels import Kernel, Sites

EFFECTS, SIGNAL, NOISE = -3, -2, -1


@dataclass(frozen=True)
class Family:
    shape: str
    degree: int
    # The group of each column of z, and each group's usual length scale.
    group: Indices
    usual: Array
    # How many of the first columns may be tilted: none, or at least two.
    tilted: int = 0
    effects: Effects | None = None

    @lazy
    def pairs(self) -> Indices:
        return np.array(np.nonzero(np.tri(self.tilted, k=-1)))

    def kernel(self, theta: Array) -> Kernel:
        lengths, tilt, effects = np.exp(theta[self.group]), None, None
        if self.tilted:
            tilt, (i, j) = np.eye(self.tilted), self.pairs
            tilt[i, j] = tilt[j, i] = theta[len(self.usual) : EFFECTS]
        if self.effects is not None:
            spectrum, _ = self.effects.spectrum(lengths / self.usual[self.group])
            effects = self.effects, np.sqrt(spectrum * (np.exp(theta[EFFECTS]) / len(self.usual)))
        return Kernel(self.shape, self.degree, lengths, float(np.exp(theta[SIGNAL])), tilt, effects)

    def distance_rates(self, kernel: Kernel, sites: Sites) -> tuple[Array, Array, Array]:
        """(p, q, to), such that -½·∂r²/∂θ = Σ over columns c of to[c]·Δp_c·Δq_c."""
        a, (i, j) = sites.z / kernel.lengths, self.pairs
        p = np.concatenate([a, sites.scaled[:, i], sites.scaled[:, j]], axis=1)
        q = np.concatenate([kernel.tilted(sites.scaled), -a[:, j], -a[:, i]], axis=1)
        tilts = len(self.usual) + np.arange(len(i))
        return p, q, self._unit[np.concatenate([self.group, tilts, tilts])]

    def effect_rates(self, kernel: Kernel) -> Array:
        """∂log(weight)/∂θ, for each term of the main effects."""
        if self.effects is None:
            return self._unit[:0]
        _, rates = self.effects.spectrum(kernel.lengths / self.usual[self.group])
        groups = self.group[self.effects.columns(len(self.group))]
        return np.asarray(rates[:, None] * self._unit[groups] + self._unit[EFFECTS])

    @lazy
    def _unit(self) -> Array:
        return np.eye(len(self.usual) + self.pairs.shape[1] + 3)
