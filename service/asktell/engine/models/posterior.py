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
from asktell.engine.models.kernels import Kernel

# Added to every diagonal, as a share of the variance there, so that equal points factorise.
JITTER = 1e-10
_MIN_VARIANCE = 1e-16


def inverse_factor(covariance: Array, noise: Array | float, scale: Array | float) -> Array:
    """L⁻¹, with as little jitter, in units of `scale`, as rounding allows."""
    diagonal = np.arange(len(covariance))
    for jitter in JITTER * 100.0 ** np.arange(6):
        matrix = covariance.T.copy(order="F")
        matrix[diagonal, diagonal] += noise + jitter * scale
        factor, failed = dpotrf(matrix, lower=True, overwrite_a=True)
        if not failed:
            return np.asarray(dtrtri(factor, lower=True, overwrite_c=True)[0])
    raise np.linalg.LinAlgError("The covariance is not positive definite")


@dataclass(frozen=True)
class Posterior:
    kernel: Kernel
    z: Array
    # L⁻¹
    root: Array
    # α = K⁻¹·y
    weights: Array

    @classmethod
    def given(cls, kernel: Kernel, z: Array, y: Array, noise: Array | float) -> "Posterior":
        if not len(z):
            return cls(kernel, z, np.empty((0, 0), order="F"), y)
        root = inverse_factor(kernel(z, z), noise, kernel.variance(z))
        return cls(kernel, z, root, (root @ y) @ root)

    def mean(self, z: Array) -> Array:
        """(2.25)"""
        return self.kernel(z, self.z) @ self.weights

    def moments(self, z: Array) -> tuple[Array, Array]:
        """Mean (2.25) and standard deviation (2.26) of the underlying response."""
        cross = self.kernel(z, self.z)
        return cross @ self.weights, self._std(z, self._whitened(cross))

    def slopes(self, z: Array) -> tuple[Array, Array, Array, Array]:
        """The moments, and their gradients with respect to z."""
        kernel = self.kernel
        cross, slope = kernel.stationary(z, self.z, sloped=True)
        cross += kernel.trend(z, self.z)
        mean = cross @ self.weights
        whitened = self._whitened(cross)
        std = self._std(z, whitened)
        solved = dtrmm(1.0, self.root, whitened.T, lower=True, trans_a=True, overwrite_b=True).T
        variance_gradient = kernel.variance_gradient(z) - 2 * kernel.pull(z, self.z, slope, solved)
        mean_gradient = kernel.pull(z, self.z, slope, self.weights)
        return mean, std, mean_gradient, variance_gradient / (2 * std[:, None])

    def covariance_with(self, others: Array) -> Callable[[Array], Array]:
        """The posterior covariance (2.24) between any z and these points."""
        solved = (self._whitened(self.kernel(others, self.z)) @ self.root).T
        return lambda z: self.kernel(z, others) - self.kernel(z, self.z) @ solved

    def assuming(self, z: Array) -> "Posterior":
        """As if the predictions at z were exactly true: the mean stays, and L gains rows."""
        whitened = self._whitened(self.kernel(z, self.z))
        remaining = self.kernel(z, z) - whitened @ whitened.T
        corner = inverse_factor(remaining, 0.0, self.kernel.variance(z))
        n = len(self.z)
        root = np.zeros((n + len(z), n + len(z)), order="F")
        root[:n, :n], root[n:, :n], root[n:, n:] = self.root, -corner @ whitened @ self.root, corner
        weights = np.concatenate([self.weights, np.zeros(len(z))])
        return replace(self, z=np.vstack([self.z, z]), root=root, weights=weights)

    def left_out(self) -> tuple[Array, Array]:
        """(5.12): each value minus its prediction from the others, and that error's spread."""
        precision = np.einsum("ij,ij->j", self.root, self.root)
        return self.weights / precision, precision**-0.5

    def _whitened(self, cross: Array) -> Array:
        """cross·L⁻ᵀ, in place."""
        if not cross.size:
            return cross
        return np.asarray(dtrmm(1.0, self.root, cross.T, lower=True, overwrite_b=True).T)

    def _std(self, z: Array, whitened: Array) -> Array:
        variance = self.kernel.variance(z) - np.einsum("ij,ij->i", whitened, whitened)
        return np.asarray(np.sqrt(np.maximum(variance, _MIN_VARIANCE)))
