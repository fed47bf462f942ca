"""Finding a Gaussian process's hyperparameters.

Newton's method, with the average information ½·(∂K·α)ᵀ·K⁻¹·(∂K·α) for the Hessian. It costs no
more than the gradient, and from the last ask's fit it converges in a step or two.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dlauum

from asktell.engine.arrays import Array, Mask
from asktell.engine.lazy import lazy
from asktell.engine.models.family import NOISE, SIGNAL, Family
from asktell.engine.models.posterior import Posterior
from asktell.engine.models.priors import Prior

_MAX_STEPS = 30
_LONGEST_STEP = 2.0
# Stop when a step promises less than this much log probability for each result. Closer than
# that, no prediction changes to speak of.
_CONVERGED = 0.005


@dataclass(frozen=True)
class Fit:
    """The criterion at one θ, with what its derivatives need."""

    theta: Array
    loss: float
    posterior: Posterior
    stationary: Array
    slope: Array


@dataclass(frozen=True)
class Criterion:
    """-log of the marginal likelihood (5.8), or of the leave-one-out one (5.11), and the prior."""

    z: Array
    y: Array
    # Each result's noise variance, NaN where it is to be inferred.
    told_noise: Array
    family: Family
    prior: Prior
    leave_one_out: bool = False

    def noise(self, theta: Array) -> Array:
        return np.where(np.isnan(self.told_noise), np.exp(theta[NOISE]), self.told_noise)

    def at(self, theta: Array) -> Fit:
        kernel = self.family.kernel(theta)
        sites = kernel.sites(self.z, self._terms)
        stationary, slope = kernel.stationary(sites, sites, sloped=True)
        covariance = kernel.rest(sites, sites)
        covariance += stationary
        posterior = Posterior.of(kernel, sites, covariance, self.y, self.noise(theta))
        root, weights = posterior.root, posterior.weights
        if self.leave_one_out:
            precision = posterior.precision()
            loss = 0.5 * np.sum(weights**2 / precision - np.log(precision))
        else:
            loss = 0.5 * np.square(root @ self.y).sum() - np.log(root.diagonal()).sum()
        return Fit(theta, loss + self.prior.penalty(theta), posterior, stationary, slope)

    def derivatives(self, fit: Fit) -> tuple[Array, Array]:
        """The gradient, as ½·Σ W∘∂K/∂θ (5.9, 5.13), and the stand-in for the Hessian."""
        kernel, sites, weights = fit.posterior.kernel, fit.posterior.known, fit.posterior.weights
        lower = dlauum(fit.posterior.root, lower=True)[0]
        inverse = lower + lower.T
        np.fill_diagonal(inverse, lower.diagonal())
        if self.leave_one_out:
            precision = inverse.diagonal()
            residual = weights / precision
            cross = np.outer(inverse @ residual, weights)
            w = (inverse * (1 / precision + residual**2)) @ inverse - cross - cross.T
        else:
            w = inverse - weights[:, None] * weights

        # Each part of K adds to the gradient, and to ∂K/∂θ·α, which is `pushed`.
        terms, rates = sites.terms, self.family.effect_rates(kernel)
        gradient = np.einsum("ij,ij->j", terms, w @ terms) @ rates / 2
        pushed = (terms * (weights @ terms)) @ rates
        gradient[SIGNAL] = np.vdot(w, fit.stationary) / 2
        pushed[:, SIGNAL] = fit.stationary @ weights
        noise = np.exp(fit.theta[NOISE]) * np.isnan(self.told_noise)
        gradient[NOISE], pushed[:, NOISE] = w.diagonal() @ noise / 2, noise * weights
        # slope∘(p_i - p_j)·(q_i - q_j), expanded so that only matrix products remain.
        p, q, to = self.family.distance_rates(kernel, sites)
        products, slope, column = (p * q) @ to, fit.slope, weights[:, None]
        w *= slope
        gradient += w.sum(axis=1) @ products - np.einsum("ij,ij->j", p, w @ q) @ to
        pushed += products * (slope @ column) + slope @ (column * products)
        pushed -= (p * (slope @ (column * q)) + q * (slope @ (column * p))) @ to

        prior_gradient, prior_hessian = self.prior.derivatives(fit.theta)
        return gradient + prior_gradient, 0.5 * pushed.T @ inverse @ pushed + prior_hessian

    def minimise(self, fit: Fit, adjustable: Mask) -> Fit:
        low, high = self.prior.low, self.prior.high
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

    @lazy
    def _terms(self) -> Array | None:
        effects = self.family.effects
        return None if effects is None else effects.terms(self.z)
