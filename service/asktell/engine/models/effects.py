"""Main effects: what each parameter does to an outcome, whatever the others are.

A kernel of distances alone learns nothing about a catalyst from its runs at other temperatures,
if those are far enough. A sum of one function for each parameter does.

Each function is a weighted sum of a few terms, with normal priors on the weights, so the whole
covariance is one matrix product. A number's terms are sine waves over twice its range, weighted by
the spectrum of a Matérn 5/2 kernel (Solin and Särkkä, 2020). A category's are its own columns.
"""

from dataclasses import dataclass

import numpy as np

from asktell.engine.arrays import Array, Indices

_ORDERS = np.arange(1.0, 9.0)
# The length scale of a number's effect, in ranges, while the parameter's own is as usual.
_LENGTH = 0.27
# The Matérn spectrum at frequency 0, for unit length and variance.
_PEAK = 16 / (3 * np.sqrt(5))


@dataclass(frozen=True)
class Effects:
    """The terms. The numbers are the first columns of z, and each spans middle ± extent/2."""

    middle: Array
    extent: Array

    def columns(self, width: int) -> Indices:
        """The column of z that each term depends on."""
        numbers = len(self.middle)
        return np.concatenate([np.arange(numbers).repeat(len(_ORDERS)), np.arange(numbers, width)])

    def terms(self, z: Array) -> Array:
        waves = np.sin(self._phases(z)[:, :, None] * _ORDERS)
        return self._joined(waves, z[:, len(self.middle) :])

    def slopes(self, z: Array) -> Array:
        """Each term's derivative by its own column."""
        phases = self._phases(z)
        rates = np.pi / 2 / self.extent * ((phases > 0) & (phases < np.pi))
        waves = np.cos(phases[:, :, None] * _ORDERS) * rates[:, :, None] * _ORDERS
        return self._joined(waves, np.ones_like(z[:, len(self.middle) :]))

    def by_column(self, values: Array) -> Array:
        """Sums the last axis over the terms of each column."""
        numbers = len(self.middle)
        split = numbers * len(_ORDERS)
        waves = values[..., :split].reshape(*values.shape[:-1], numbers, len(_ORDERS))
        return np.concatenate([waves.sum(axis=-1), values[..., split:]], axis=-1)

    def spectrum(self, stretch: Array) -> tuple[Array, Array]:
        """The variance of each term's weight, and its ∂log/∂log(stretch).

        `stretch` is each column's length scale over the usual one. As it grows, the effect fades.
        """
        numbers = len(self.middle)
        lengths = _LENGTH * stretch[:numbers, None]
        waves, others = 1 + (np.pi / 2 * _ORDERS * lengths) ** 2 / 5, 1 + stretch[numbers:] ** 2
        return (
            np.concatenate([(_PEAK * lengths / waves**3).ravel(), 2 / others]),
            np.concatenate([(6 / waves - 5).ravel(), 2 / others - 2]),
        )

    def _phases(self, z: Array) -> Array:
        """Beyond half a range outside the bounds, every wave stays at 0."""
        places = (z[:, : len(self.middle)] - self.middle) / self.extent
        return np.asarray(np.minimum(np.maximum(places + 1, 0), 2) * (np.pi / 2))

    @staticmethod
    def _joined(waves: Array, others: Array) -> Array:
        flat = waves.reshape(len(waves), waves.shape[1] * len(_ORDERS))
        return np.concatenate([flat, others], axis=1) if others.shape[1] else flat
