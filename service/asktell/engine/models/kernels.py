"""The covariance function.

k(z, z') = signal·shape(r²) + Σ weight·term(z)·term(z') + TREND_VARIANCE·(1 + z·z')^degree

r = |(z - z')/lengths · tilt|, where the tilt lets a ridge run across the axes. The sum is of the
main effects. The last part is a constant, linear or quadratic mean with its coefficients
integrated out.
"""

from dataclasses import dataclass

import numpy as np

from asktell.engine.arrays import Array
from asktell.engine.lazy import lazy
from asktell.engine.models.effects import Effects
from asktell.engine.models.shapes import FAR_APART, SHAPES

# Broad beside outcomes that are standardised.
TREND_VARIANCE = 4.0
DEGREES = {"constant": 0, "linear": 1, "quadratic": 2}


@dataclass(frozen=True)
class Sites:
    """Points as one kernel sees them."""

    z: Array
    # Where distances are in length scales.
    scaled: Array
    # The main effects' terms, each times the root of its weight.
    terms: Array

    def __add__(self, more: "Sites") -> "Sites":
        pairs = (self.z, more.z), (self.scaled, more.scaled), (self.terms, more.terms)
        return Sites(*map(np.concatenate, pairs))

    def squared_gaps(self, others: "Sites") -> Array:
        """|a - b|² = (a, |a|², 1)·(-2b, 1, |b|²): one matrix product, and no array of (n, n, f)."""
        left = np.ones((len(self.z), self.z.shape[1] + 2))
        left[:, :-2], left[:, -2] = self.scaled, _squares(self.scaled)
        return left @ others._right

    @lazy
    def _right(self) -> Array:
        right = np.ones((self.z.shape[1] + 2, len(self.z)))
        right[:-2], right[-1] = -2 * self.scaled.T, _squares(self.scaled)
        return right


@dataclass(frozen=True)
class Kernel:
    shape: str
    degree: int
    # One for each column of z.
    lengths: Array
    signal: float
    # Symmetric, over the first columns of z.
    tilt: Array | None = None
    # With the root of each term's weight.
    effects: tuple[Effects, Array] | None = None

    def sites(self, z: Array, terms: Array | None = None) -> Sites:
        """`terms` are the main effects' own at z, if they are at hand."""
        if self.effects is None:
            return Sites(z, self.tilted(z / self.lengths), z[:, :0])
        effects, sizes = self.effects
        terms = effects.terms(z) if terms is None else terms
        return Sites(z, self.tilted(z / self.lengths), terms * sizes)

    def tilted(self, a: Array) -> Array:
        if self.tilt is None:
            return a
        if (size := len(self.tilt)) == a.shape[-1]:
            return a @ self.tilt
        return np.concatenate([a[..., :size] @ self.tilt, a[..., size:]], axis=-1)

    def __call__(self, sites: Sites, others: Sites) -> Array:
        covariance, _ = self.stationary(sites, others, sloped=False)
        covariance += self.rest(sites, others)
        return covariance

    def stationary(self, sites: Sites, others: Sites, sloped: bool) -> tuple[Array, Array]:
        """The first part and, if `sloped`, its slope."""
        squares = sites.squared_gaps(others)
        np.abs(squares, out=squares)
        np.minimum(squares, FAR_APART[self.shape], out=squares)
        value, slope = SHAPES[self.shape](squares, sloped)
        value *= self.signal
        if sloped:
            slope *= self.signal
        return value, slope

    def rest(self, sites: Sites, others: Sites) -> Array:
        """The main effects and the trend."""
        covariance = sites.terms @ others.terms.T
        covariance += self._trend(sites.z @ others.z.T) if self.degree else TREND_VARIANCE
        return covariance

    def variance(self, sites: Sites) -> Array:
        """k(z, z)"""
        trend = self._trend(_squares(sites.z)) if self.degree else TREND_VARIANCE
        return _squares(sites.terms) + (self.signal + trend)

    def pull(self, sites: Sites, others: Sites, slope: Array, weights: Array) -> Array:
        """Two gradients for each site z: of Σ weights[0]_i·k(z, others_i), and of
        Σ weights[1]_i·k(z, others_i) - k(z, z)/2."""
        weighted = slope * weights
        towards = weighted @ others.scaled - weighted.sum(axis=2, keepdims=True) * sites.scaled
        gradients = self.tilted(towards) / self.lengths
        if self.effects is not None:
            effects, sizes = self.effects
            amounts = weights @ others.terms
            amounts[1] -= sites.terms
            gradients += effects.by_column(amounts * (effects.slopes(sites.z) * sizes))
        if self.degree:
            gradients += (self._trend_rate(sites.z @ others.z.T) * weights) @ others.z
            gradients[1] -= self._trend_rate(_squares(sites.z))[:, None] * sites.z
        return gradients

    def _trend(self, products: Array) -> Array:
        return TREND_VARIANCE * (1 + products) ** self.degree

    def _trend_rate(self, products: Array) -> Array:
        return TREND_VARIANCE * self.degree * (1 + products) ** (self.degree - 1)


def _squares(rows: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))
