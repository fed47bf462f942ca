"""Covariance functions.

k(z, z') = signal·shape(r²) + TREND_VARIANCE·(1 + z·z')^degree,  r² = Σ ((z - z') / length)²

The second term is a constant, linear or quadratic mean with its coefficients integrated out.
Each shape returns its value and, if asked, its `slope`, -2·∂shape/∂r². It may overwrite r².
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from asktell.engine.arrays import Array

# Broad beside outcomes that are standardised.
TREND_VARIANCE = 4.0
RQ_ALPHA = 2.0
DEGREES = {"constant": 0, "linear": 1, "quadratic": 2}

Shape = Callable[[Array, bool], tuple[Array, Array]]


def _matern52(squares: Array, sloped: bool) -> tuple[Array, Array]:
    """(1 + s + s²/3)·exp(-s), s = √5·r"""
    squares *= 5
    s = np.sqrt(squares)
    decay = np.negative(s)
    np.exp(decay, out=decay)
    s += 1
    squares *= 1 / 3
    squares += s
    squares *= decay
    if sloped:
        s *= decay
        s *= 5 / 3
    return squares, s


def _matern32(squares: Array, sloped: bool) -> tuple[Array, Array]:
    """(1 + s)·exp(-s), s = √3·r"""
    s = np.sqrt(3 * squares)
    decay = np.exp(-s)
    return (1 + s) * decay, 3 * decay if sloped else decay


def _rbf(squares: Array, sloped: bool) -> tuple[Array, Array]:
    """exp(-r²/2)"""
    value = np.exp(-0.5 * squares)
    return value, value.copy() if sloped else value


def _rq(squares: Array, sloped: bool) -> tuple[Array, Array]:
    """(1 + r²/2α)^-α"""
    base = 1 / (1 + squares / (2 * RQ_ALPHA))
    value = base**RQ_ALPHA
    return value, value * base if sloped else value


SHAPES: dict[str, Shape] = {"matern52": _matern52, "matern32": _matern32, "rbf": _rbf, "rq": _rq}
# Beyond this r² the correlation is negligible, and smaller numbers are slow to compute with.
_FAR_APART = {"matern52": 1e3, "matern32": 1e3, "rbf": 150.0, "rq": 1e12}


def squared_gaps(a: Array, b: Array) -> Array:
    """|a - b|² = (a, |a|², 1)·(-2b, 1, |b|²): one matrix product, and no array of (n, n, f)."""
    left, right = np.ones((len(a), a.shape[1] + 2)), np.ones((len(b), b.shape[1] + 2))
    left[:, :-2], left[:, -2] = a, np.einsum("ij,ij->i", a, a)
    right[:, :-2], right[:, -1] = -2 * b, np.einsum("ij,ij->i", b, b)
    return left @ right.T


@dataclass(frozen=True)
class Kernel:
    shape: str
    degree: int
    # One for each column of z.
    lengths: Array
    signal: float

    def __call__(self, z: Array, others: Array) -> Array:
        covariance, _ = self.stationary(z, others, sloped=False)
        covariance += self.trend(z, others)
        return covariance

    def stationary(self, z: Array, others: Array, sloped: bool) -> tuple[Array, Array]:
        """The first term and, if `sloped`, its slope."""
        squares = squared_gaps(z / self.lengths, others / self.lengths)
        squares.clip(0, _FAR_APART[self.shape], out=squares)
        value, slope = SHAPES[self.shape](squares, sloped)
        value *= self.signal
        if sloped:
            slope *= self.signal
        return value, slope

    def trend(self, z: Array, others: Array) -> Array | float:
        if not self.degree:
            return TREND_VARIANCE
        return TREND_VARIANCE * (1 + z @ others.T) ** self.degree

    def variance(self, z: Array) -> Array | float:
        """k(z, z)"""
        if not self.degree:
            return self.signal + TREND_VARIANCE
        return np.asarray(self.signal + TREND_VARIANCE * (1 + (z * z).sum(axis=1)) ** self.degree)

    def pull(self, z: Array, others: Array, slope: Array, weights: Array) -> Array:
        """Σ_i weights_i·∂k(z, others_i)/∂z, for each row of z."""
        weighted = slope * weights
        gradient = (weighted @ others - weighted.sum(axis=1, keepdims=True) * z) / self.lengths**2
        if self.degree:
            gradient += (self._trend_rate(z @ others.T) * weights) @ others
        return np.asarray(gradient)

    def variance_gradient(self, z: Array) -> Array | float:
        if not self.degree:
            return 0.0
        return 2 * self._trend_rate((z * z).sum(axis=1, keepdims=True)) * z

    def _trend_rate(self, products: Array) -> Array:
        return TREND_VARIANCE * self.degree * (1 + products) ** (self.degree - 1)
