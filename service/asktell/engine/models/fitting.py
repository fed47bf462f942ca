"""Finding a Gaussian process's hyperparameters.

Newton's method, with the average information ½·(∂K·α)ᵀ·K⁻¹·(∂K·α) for the Hessian. It costs no
more than the gradient, and from the last ask's fit it converges in a step or two.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dlauum

from asktell.engine.arrays import Array, Indices, Mask
from asktell.engine.models.kernels import Kernel
from asktell.engine.models.posterior import inverse_factor
from asktell.engine.models.priors import Prior

_MAX_STEPS = 30
_LONGEST_STEP = 2.0
# Stop when a step promises less than this much log probability for each result. Closer than
# that, no prediction changes to speak of.
_CONVERGED = 0.0015


@dataclass(frozen=True)
class Fit:
    """The criterion at one θ, with what its derivatives need."""

    theta: Array
    loss: float
    root: Array
    weights: Array
    stationary: Array
    slope: Array


@dataclass(frozen=True)
class Criterion:
    """-log of the marginal likelihood (5.8), or of the leave-one-out one (5.11), and the prior."""

    z: Array
    y: Array
    # Each result's noise variance, NaN where it is to be inferred.
    told_noise: Array
    group: Indices
    shape: str
    degree: int
    prior: Prior
    leave_one_out: bool = False

    def kernel(self, theta: Array) -> Kernel:
        return Kernel(self.shape, self.degree, np.exp(theta[self.group]), float(np.exp(theta[-2])))

    def noise(self, theta: Array) -> Array:
        return np.where(np.isnan(self.told_noise), np.exp(theta[-1]), self.told_noise)

    def at(self, theta: Array) -> Fit:
        kernel = self.kernel(theta)
        stationary, slope = kernel.stationary(self.z, self.z, sloped=True)
        covariance = stationary + kernel.trend(self.z, self.z)
        root = inverse_factor(covariance, self.noise(theta), kernel.variance(self.z))
        whitened = root @ self.y
        weights = whitened @ root
        if self.leave_one_out:
            precision = np.einsum("ij,ij->j", root, root)
            loss = 0.5 * np.sum(weights**2 / precision - np.log(precision))
        else:
            loss = 0.5 * whitened @ whitened - np.log(root.diagonal()).sum()
        return Fit(theta, loss + self.prior.penalty(theta)[0], root, weights, stationary, slope)

    def derivatives(self, fit: Fit) -> tuple[Array, Array]:
        """The gradient, as Σ W∘∂K/∂θ (5.9, 5.13), and the stand-in for the Hessian."""
        theta, weights, slope = fit.theta, fit.weights, fit.slope
        lower = dlauum(fit.root, lower=True)[0]
        inverse = lower + lower.T
        np.fill_diagonal(inverse, lower.diagonal())
        if self.leave_one_out:
            precision = inverse.diagonal()
            residual = weights / precision
            cross = np.outer(inverse @ residual, weights)
            w = (inverse * (1 / precision + residual**2)) @ inverse - cross - cross.T
        else:
            w = inverse - np.outer(weights, weights)
        noise = np.exp(theta[-1]) * np.isnan(self.told_noise)
        members = np.equal.outer(self.group, np.arange(len(theta) - 2))
        # ∂K/∂log(length) = slope∘(a_i - a_j)², expanded so that only matrix products remain.
        a = self.z / np.exp(theta[self.group])
        squares = a * a
        signal_and_noise = [np.vdot(w, fit.stationary) / 2, w.diagonal() @ noise / 2]
        w *= slope
        by_column = w.sum(axis=1) @ squares - np.einsum("ij,ij->j", a, w @ a)
        gradient = np.concatenate([by_column @ members, signal_and_noise])

        weighted = slope * weights
        pushed = squares * weighted.sum(axis=1)[:, None] - 2 * a * (weighted @ a)
        pushed += weighted @ squares
        pushed = np.column_stack([pushed @ members, fit.stationary @ weights, noise * weights])
        _, prior_gradient, prior_hessian = self.prior.penalty(theta)
        return gradient + prior_gradient, 0.5 * pushed.T @ inverse @ pushed + prior_hessian

    def minimise(self, fit: Fit, adjustable: Mask) -> Fit:
        low, high = self.prior.bounds
        negligible = _CONVERGED * max(len(self.y), 20)
        for _ in range(_MAX_STEPS):
            gradient, hessian = self.derivatives(fit)
            pressed = np.where(gradient > 0, fit.theta <= low, fit.theta >= high)
            free = adjustable & ~pressed
            step = np.zeros(len(gradient))
            step[free] = -np.linalg.solve(hessian[free][:, free], gradient[free])
            if -gradient @ step < 2 * negligible:
                break
            step *= min(1, _LONGEST_STEP / np.abs(step).max())
            for length in (1, 0.4, 0.1, 0.02):
                theta = np.where(free, (fit.theta + length * step).clip(low, high), fit.theta)
                if (trial := self.at(theta)).loss < fit.loss:
                    break
            else:
                break
            gained, fit = fit.loss - trial.loss, trial
            if gained < negligible:
                break
        return fit
