"""What is believed of the hyperparameters before any data."""

from dataclasses import dataclass

import numpy as np

from asktell.engine.arrays import Array, Mask
from asktell.engine.models.family import Family

_LENGTH_IN_A_PLANE = 0.4
# Categories are 1 apart, but differ less than the two ends of a range do.
_CATEGORY_EXTENT = 3.0
# The length scales scatter around their own mean, with heavy tails: most parameters matter about
# equally, but the data can show that one matters far more, or not at all.
_SCATTER = 0.6
_TAIL = 4.0
_MEAN_SPREAD = 0.7
# The spread of all the tilts of one number, together.
_TILT = 0.25
# Mode, spread and bounds of the log variances of the main effects, the signal and the noise.
_VARIANCES = [[-0.5, 2, -9, 9], [0, 1.5, -7, 9], [-5, 3, -20, 1]]


def usual_lengths(extent: Array, categorical: Mask) -> Array:
    """Distances grow with the root of the dimension, so the length scales do too."""
    usual = _LENGTH_IN_A_PLANE * np.sqrt(len(extent) / 2)
    return np.asarray(usual * np.where(categorical, _CATEGORY_EXTENT, extent))


@dataclass(frozen=True)
class Prior:
    mode: Array
    low: Array
    high: Array
    # Of all that is not a length scale.
    precision: Array

    @classmethod
    def of(cls, family: Family) -> "Prior":
        lengths = np.log(family.usual)
        tilt = [0, _TILT / np.sqrt(max(family.tilted - 1, 1)), -2, 2]
        mode, spread, low, high = np.array([tilt] * family.pairs.shape[1] + _VARIANCES).T
        return cls(
            np.concatenate([lengths, mode]),
            np.concatenate([lengths - 5, low]),
            np.concatenate([lengths + 6, high]),
            spread**-2,
        )

    def penalty(self, theta: Array) -> float:
        """-log density"""
        shared, ratio, others = self._parts(theta)
        value = (_TAIL + 1) * np.log(ratio).sum() + (shared / _MEAN_SPREAD) ** 2
        return float(value + self.precision @ others**2) / 2

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        """The penalty's gradient, and a positive definite stand-in for its Hessian."""
        _, ratio, _ = self._parts(theta)
        groups = len(ratio)
        stiffness = (_TAIL + 1) / (_TAIL * _SCATTER**2 * ratio)
        centring = np.eye(groups) - 1 / groups
        hessian = np.diag(np.concatenate([stiffness, self.precision]))
        hessian[:groups, :groups] = (centring * stiffness) @ centring
        hessian[:groups, :groups] += (groups * _MEAN_SPREAD) ** -2
        # These weights make the quadratic form touch the penalty at θ.
        return hessian @ (theta - self.mode), hessian

    def _parts(self, theta: Array) -> tuple[float, Array, Array]:
        offset, groups = theta - self.mode, len(theta) - len(self.precision)
        shared = offset[:groups].sum() / groups
        return shared, 1 + (offset[:groups] - shared) ** 2 / (_TAIL * _SCATTER**2), offset[groups:]
