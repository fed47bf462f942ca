"""What is believed of the hyperparameters before any data.

θ = (log length scale of each group, log signal variance, log noise variance)
"""

from dataclasses import dataclass

import numpy as np

from asktell.engine.arrays import Array, Mask

_LENGTH_IN_A_PLANE = 0.4
# Categories are 1 apart, but differ less than the two ends of a range do.
_CATEGORY_EXTENT = 3.0
# The length scales scatter around their own mean, with heavy tails: most parameters matter about
# equally, but the data can show that one matters far more, or not at all.
_SCATTER = 0.6
_TAIL = 4.0
_MEAN_SPREAD = 0.7
_SIGNAL_SPREAD = 1.5
_LOG_NOISE = -5.0
_NOISE_SPREAD = 3.0


@dataclass(frozen=True)
class Prior:
    mode: Array

    @classmethod
    def of(cls, extent: Array, categorical: Mask) -> "Prior":
        """Distances grow with the root of the dimension, so the length scales do too."""
        usual = _LENGTH_IN_A_PLANE * np.sqrt(len(extent) / 2)
        lengths = usual * np.where(categorical, _CATEGORY_EXTENT, extent)
        return cls(np.concatenate([np.log(lengths), [0.0, _LOG_NOISE]]))

    @property
    def bounds(self) -> tuple[Array, Array]:
        lengths = self.mode[:-2]
        return np.concatenate([lengths - 5, [-7, -20]]), np.concatenate([lengths + 6, [9, 1]])

    def penalty(self, theta: Array) -> tuple[float, Array, Array]:
        """-log density, its gradient, and a positive definite stand-in for its Hessian."""
        offset = theta - self.mode
        groups = len(theta) - 2
        shared = offset[:groups].mean()
        apart = offset[:groups] - shared
        ratio = 1 + apart**2 / (_TAIL * _SCATTER**2)
        stiffness = (_TAIL + 1) / (_TAIL * _SCATTER**2 * ratio)
        others = np.array([_SIGNAL_SPREAD, _NOISE_SPREAD]) ** -2
        value = (_TAIL + 1) * np.log(ratio).sum() + (shared / _MEAN_SPREAD) ** 2
        value += others @ offset[groups:] ** 2
        centring = np.eye(groups) - 1 / groups
        hessian = np.zeros((groups + 2, groups + 2))
        hessian[:groups, :groups] = (centring * stiffness) @ centring + (
            groups * _MEAN_SPREAD
        ) ** -2
        hessian[-2, -2], hessian[-1, -1] = others
        # These weights make the quadratic form touch the penalty at θ.
        return float(value) / 2, hessian @ offset, hessian
