"""An exact Gaussian process, conditioned on data.

K = k(z, z) + diag(noise) = L·Lᵀ. Equations are numbered as in Rasmussen and Williams, Gaussian
Processes for Machine Learning. L⁻¹ is kept, not L: multiplying by it is faster than solving.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dpotrf, dtrtri

from asktell.engine.arrays import Array
from asktell.engine.models.kernels import Kernel, Sites

# Added to every diagonal, as a share of the variance there, so that equal points factorise.
JITTER = 1e-10
_MIN_VARIANCE = 1e-16


def inverse_factor(covariance: Array, noise: Array | float, scale: Array | float) -> Array:
    """L⁻¹, with as little jitter, in units of `scale`, as rounding allows."""
    for attempt in range(6):
        matrix = covariance.copy()
        matrix.ravel()[:: len(matrix) + 1] += noise + JITTER * 100**attempt * scale
        factor, failed = dpotrf(matrix.T, lower=True, overwrite_a=True)
        if not failed:
            return np.asarray(dtrtri(factor, lower=True, overwrite_c=True)[0])
    raise np.linalg.LinAlgError("The covariance is not positive definite")


@dataclass(frozen=True)
class Posterior:
    kernel: Kernel
    known: Sites
    # L⁻¹
    root: Array
    # α = K⁻¹·y
    weights: Array
    # The mean at the points that it was fitted to, which costs next to nothing while K is at hand.
    smoothed: Array
    # A factor on every standard deviation.
    widening: float = 1.0

    @classmethod
    def given(cls, kernel: Kernel, z: Array, y: Array, noise: Array | float) -> "Posterior":
        known = kernel.sites(z)
        if not len(z):
            return cls(kernel, known, np.empty((0, 0), order="F"), y, y)
        return cls.of(kernel, known, kernel(known, known), y, noise)

    @classmethod
    def of(
        cls, kernel: Kernel, known: Sites, covariance: Array, y: Array, noise: Array | float
    ) -> "Posterior":
        root = inverse_factor(covariance, noise, covariance.diagonal())
        weights = (root @ y) @ root
        return cls(kernel, known, root, weights, covariance @ weights)

    def mean(self, z: Array) -> Array:
        """(2.25)"""
        return self.kernel(self.kernel.sites(z), self.known) @ self.weights

    def moments(self, z: Array) -> tuple[Array, Array]:
        """Mean (2.25) and standard deviation (2.26) of the underlying response."""
        sites = self.kernel.sites(z)
        cross = self.kernel(sites, self.known)
        return cross @ self.weights, self._std(sites, self._whitened(cross))

    def slopes(self, z: Array) -> tuple[Array, Array, Array]:
        """The moments, and both their gradients with respect to z."""
        kernel, sites = self.kernel, self.kernel.sites(z)
        cross, slope = kernel.stationary(sites, self.known, sloped=True)
        cross += kernel.rest(sites, self.known)
        mean = cross @ self.weights
        whitened = self._whitened(cross)
        std = self._std(sites, whitened)
        weights = np.empty((2, *cross.shape))
        weights[0] = self.weights
        weights[1] = dtrmm(1.0, self.root, whitened.T, lower=True, trans_a=True, overwrite_b=True).T
        gradients = kernel.pull(sites, self.known, slope, weights)
        gradients[1] *= -(self.widening**2) / std[:, None]
        return mean, std, gradients

    def covariance_with(self, others: Array) -> Callable[[Array], Array]:
        """The posterior covariance (2.24) between any z and these points."""
        kernel, fixed = self.kernel, self.kernel.sites(others)
        solved = (self._whitened(kernel(fixed, self.known)) @ self.root).T

        def covariance(z: Array) -> Array:
            sites = kernel.sites(z)
            return self.widening**2 * (kernel(sites, fixed) - kernel(sites, self.known) @ solved)

        return covariance

    def assuming(self, z: Array) -> "Posterior":
        """As if the predictions at z were exactly true: the mean stays, and L gains rows."""
        kernel, sites = self.kernel, self.kernel.sites(z)
        whitened = self._whitened(kernel(sites, self.known))
        remaining = kernel(sites, sites) - whitened @ whitened.T
        corner = inverse_factor(remaining, 0.0, kernel.variance(sites))
        n = len(self.weights)
        root = np.zeros((n + len(z), n + len(z)), order="F")
        root[:n, :n], root[n:, :n], root[n:, n:] = self.root, -corner @ whitened @ self.root, corner
        weights = np.concatenate([self.weights, np.zeros(len(z))])
        return replace(self, known=self.known + sites, root=root, weights=weights)

    def left_out(self) -> tuple[Array, Array]:
        """(5.12): each value minus its prediction from the others, and that error's spread."""
        precision = self.precision()
        return self.weights / precision, self.widening * precision**-0.5

    def precision(self) -> Array:
        """The diagonal of K⁻¹."""
        return np.asarray(np.einsum("ij,ij->j", self.root, self.root))

    def _whitened(self, cross: Array) -> Array:
        """cross·L⁻ᵀ, in place."""
        if not cross.size:
            return cross
        return np.asarray(dtrmm(1.0, self.root, cross.T, lower=True, overwrite_b=True).T)

    def _std(self, sites: Sites, whitened: Array) -> Array:
        variance = self.kernel.variance(sites) - np.einsum("ij,ij->i", whitened, whitened)
        return np.asarray(self.widening * np.sqrt(np.maximum(variance, _MIN_VARIANCE)))
