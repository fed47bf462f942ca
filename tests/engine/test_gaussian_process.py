"""The Gaussian process against scikit-learn's, and its gradients against finite differences."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.optimize import minimize
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

from asktell.engine.models.effects import Effects
from asktell.engine.models.family import Family
from asktell.engine.models.fitting import Criterion
from asktell.engine.models.kernels import TREND_VARIANCE, Kernel
from asktell.engine.models.posterior import Posterior
from asktell.engine.models.priors import Prior
from asktell.engine.models.shapes import RQ_ALPHA, SHAPES

RNG = np.random.default_rng(0)
Z, NEW = RNG.random((25, 4)) - 0.5, RNG.random((7, 4)) - 0.5
Y = np.sin(5 * Z[:, 0]) + Z[:, 1] ** 2 + 0.05 * RNG.standard_normal(25)
TOLD = RNG.uniform(0.001, 0.02, 25)
USUAL = np.full(4, 0.5)
# Three numbers, and a column such as a category has.
EFFECTS = Effects(np.array([0, 0.1, 0]), np.array([1, 0.8, 1]))

every_family = pytest.mark.parametrize(
    "family",
    [
        Family(shape, degree, np.arange(4), USUAL, *more)
        for shape in SHAPES
        for degree in (0, 1, 2)
        for more in [(), (3, EFFECTS)]
    ],
    ids=lambda family: f"{family.shape}-{family.degree}-{family.tilted}",
)


def theta_of(family):
    lengths = [0.3, 0.7, 1.4, 0.9]
    return np.r_[np.log(lengths), [0.2, -0.3, 0.1][: family.tilted], np.log([0.8, 1.7, 0.01])]


class Mapped(sk.Kernel):
    """One of scikit-learn's kernels, on a function of the points."""

    def __init__(self, inner, through):
        self.inner, self.through = inner, through

    def __call__(self, z, others=None):
        return self.inner(self.through(z), None if others is None else self.through(others))

    def diag(self, z):
        return self.inner.diag(self.through(z))

    def is_stationary(self):
        return False

    theta = np.empty(0)


def oracle(kernel, z=Z, y=Y, noise=TOLD):
    shape = {
        "matern52": sk.Matern(nu=2.5),
        "matern32": sk.Matern(nu=1.5),
        "rbf": sk.RBF(),
        "rq": sk.RationalQuadratic(alpha=RQ_ALPHA),
    }[kernel.shape]
    tilt = np.eye(4) if kernel.tilt is None else block_diag(kernel.tilt, 1)
    covariance = kernel.signal * Mapped(shape, lambda z: z / kernel.lengths @ tilt)
    covariance += TREND_VARIANCE * sk.DotProduct(1) ** kernel.degree
    if kernel.effects:
        effects, sizes = kernel.effects
        covariance += Mapped(sk.DotProduct(1e-9), lambda z: effects.terms(z) * sizes)
    return GaussianProcessRegressor(covariance, alpha=noise, optimizer=None).fit(z, y)


def criterion_for(family, told=TOLD, leave_one_out=False):
    return Criterion(Z, Y, told, family, Prior.of(family), leave_one_out), theta_of(family)


def differences(function, at, step=1e-5):
    shifts = np.eye(at.shape[-1]) * step
    return np.array([function(at + h) - function(at - h) for h in shifts]).T / (2 * step)


@every_family
def test_the_posterior_is_scikit_learns(family):
    kernel = family.kernel(theta_of(family))
    posterior = Posterior.given(kernel, Z, Y, TOLD)
    mean, covariance = oracle(kernel).predict(NEW, return_cov=True)
    assert np.allclose(posterior.moments(NEW), [mean, np.sqrt(covariance.diagonal())], atol=1e-6)
    assert np.allclose(posterior.covariance_with(NEW)(NEW), covariance, atol=1e-6)


@every_family
def test_the_likelihood_is_scikit_learns(family):
    kernel = family.kernel(theta_of(family))
    criterion, theta = criterion_for(family)
    likelihood = criterion.prior.penalty(theta) - criterion.at(theta).loss
    expected = oracle(kernel).log_marginal_likelihood_value_ + len(Y) / 2 * np.log(2 * np.pi)
    assert likelihood == pytest.approx(expected, abs=1e-4)


@every_family
def test_assuming_a_prediction_equals_refitting_with_it(family):
    kernel = family.kernel(theta_of(family))
    posterior = Posterior.given(kernel, Z, Y, TOLD)
    extended = posterior.assuming(NEW[:1]).assuming(NEW[1:3])
    z, y = np.vstack([Z, NEW[:3]]), np.r_[Y, posterior.mean(NEW[:3])]
    expected = oracle(kernel, z, y, np.r_[TOLD, [1e-10] * 3]).predict(NEW[3:], return_std=True)
    assert np.allclose(extended.moments(NEW[3:]), expected, atol=1e-5)
    assert np.all(extended.moments(NEW[:3])[1] < 1e-4)


@every_family
def test_leaving_one_out_equals_refitting_without_it(family):
    kernel = family.kernel(theta_of(family))
    error, spread = Posterior.given(kernel, Z, Y, TOLD).left_out()
    mean, std = oracle(kernel, Z[1:], Y[1:], TOLD[1:]).predict(Z[:1], return_std=True)
    assert error[0] == pytest.approx(Y[0] - mean[0], abs=1e-6)
    assert spread[0] == pytest.approx(np.sqrt(std[0] ** 2 + TOLD[0]), abs=1e-6)


@every_family
def test_the_posteriors_gradients(family):
    kernel = family.kernel(theta_of(family))
    posterior = replace(Posterior.given(kernel, Z, Y, TOLD), widening=1.3)
    assert np.allclose(
        posterior.covariance_with(NEW)(NEW).diagonal(), posterior.moments(NEW)[1] ** 2
    )
    *_, (mean_gradient, std_gradient) = posterior.slopes(NEW)
    assert np.allclose(mean_gradient, differences(posterior.mean, NEW), atol=1e-5)
    assert np.allclose(std_gradient, differences(lambda z: posterior.moments(z)[1], NEW), atol=1e-5)


@every_family
@pytest.mark.parametrize("leave_one_out", [False, True])
def test_the_criterions_gradient(family, leave_one_out):
    half_told = np.where(np.arange(25) % 2, TOLD, np.nan)
    criterion, theta = criterion_for(family, half_told, leave_one_out)
    gradient, hessian = criterion.derivatives(criterion.at(theta))
    assert np.allclose(gradient, differences(lambda t: criterion.at(t).loss, theta), atol=1e-4)
    assert np.linalg.eigvalsh(hessian).min() > 0


@pytest.mark.parametrize("leave_one_out", [False, True])
def test_the_fit_ends_near_the_minimum_that_scipy_finds(leave_one_out):
    family = Family("matern52", 0, np.arange(4), USUAL, 3, EFFECTS)
    criterion, _ = criterion_for(family, np.full(25, np.nan), leave_one_out)
    start = criterion.at(criterion.prior.mode)
    fit = criterion.minimise(start, np.ones(10, dtype=bool))
    polished = minimize(lambda theta: criterion.at(theta).loss, fit.theta, method="Nelder-Mead")
    assert start.loss - 3 > fit.loss
    assert fit.loss < polished.fun + 0.5


def test_equal_points_without_noise_still_factorise():
    kernel = Kernel("rbf", 0, np.full(3, 50.0), 1)
    posterior = Posterior.given(kernel, np.zeros((200, 3)), np.ones(200), 0.0)
    assert posterior.assuming(np.zeros((5, 3))).mean(np.zeros((1, 3))) == pytest.approx(1)


@pytest.mark.parametrize("stretch", [0.8, 1.0, 1.4])
def test_a_numbers_waves_add_up_to_a_matern_kernel(stretch):
    effects, z = Effects(np.array([0.2]), np.array([0.5])), np.linspace(-0.05, 0.45, 21)[:, None]
    terms, (weights, _) = effects.terms(z), effects.spectrum(np.array([stretch]))
    expected = sk.Matern(0.27 * 0.5 * stretch, nu=2.5)(z)
    assert np.allclose(terms * weights @ terms.T, expected, atol=0.1)


def test_main_effects_end_far_outside_the_bounds():
    far = np.array([[1.0, -0.8, 7.3, 0], [-1e3, 2, -1.01, 0]])
    assert np.allclose(EFFECTS.terms(far), 0)
    assert not EFFECTS.slopes(far)[:, :-1].any()
