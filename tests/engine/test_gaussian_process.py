"""The Gaussian process against scikit-learn's, and its gradients against finite differences."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

from asktell.engine.models.fitting import Criterion
from asktell.engine.models.kernels import RQ_ALPHA, SHAPES, TREND_VARIANCE, Kernel
from asktell.engine.models.posterior import Posterior
from asktell.engine.models.priors import Prior

RNG = np.random.default_rng(0)
Z, NEW = RNG.random((25, 3)) - 0.5, RNG.random((7, 3)) - 0.5
Y = np.sin(5 * Z[:, 0]) + Z[:, 1] ** 2 + 0.05 * RNG.standard_normal(25)
NOISE = RNG.uniform(0.001, 0.02, 25)
# scikit-learn's rational quadratic has one length scale only.
LENGTHS = {shape: np.array([0.3, 0.7, 1.4]) for shape in SHAPES} | {"rq": np.full(3, 0.6)}

every_kernel = pytest.mark.parametrize(
    "kernel",
    [Kernel(shape, degree, LENGTHS[shape], 1.7) for shape in SHAPES for degree in (0, 1, 2)],
    ids=lambda kernel: f"{kernel.shape}-{kernel.degree}",
)


def oracle(kernel, z=Z, y=Y, noise=NOISE):
    shape = {
        "matern52": sk.Matern(kernel.lengths, nu=2.5),
        "matern32": sk.Matern(kernel.lengths, nu=1.5),
        "rbf": sk.RBF(kernel.lengths),
        "rq": sk.RationalQuadratic(kernel.lengths[0], RQ_ALPHA),
    }[kernel.shape]
    covariance = kernel.signal * shape + TREND_VARIANCE * sk.DotProduct(1) ** kernel.degree
    return GaussianProcessRegressor(covariance, alpha=noise, optimizer=None).fit(z, y)


def criterion_for(kernel, told=NOISE, leave_one_out=False):
    prior = Prior.of(np.ones(3), np.zeros(3, dtype=bool))
    criterion = Criterion(
        Z, Y, told, np.arange(3), kernel.shape, kernel.degree, prior, leave_one_out
    )
    return criterion, np.log([*kernel.lengths, kernel.signal, 0.01])


def differences(function, at, step=1e-5):
    shifts = np.eye(at.shape[-1]) * step
    return np.array([function(at + h) - function(at - h) for h in shifts]).T / (2 * step)


@every_kernel
def test_the_posterior_is_scikit_learns(kernel):
    posterior = Posterior.given(kernel, Z, Y, NOISE)
    mean, covariance = oracle(kernel).predict(NEW, return_cov=True)
    assert np.allclose(posterior.moments(NEW), [mean, np.sqrt(covariance.diagonal())], atol=1e-6)
    assert np.allclose(posterior.covariance_with(NEW)(NEW), covariance, atol=1e-6)


@every_kernel
def test_the_likelihood_is_scikit_learns(kernel):
    criterion, theta = criterion_for(kernel)
    likelihood = criterion.prior.penalty(theta)[0] - criterion.at(theta).loss
    expected = oracle(kernel).log_marginal_likelihood_value_ + len(Y) / 2 * np.log(2 * np.pi)
    assert likelihood == pytest.approx(expected, abs=1e-4)


@every_kernel
def test_assuming_a_prediction_equals_refitting_with_it(kernel):
    posterior = Posterior.given(kernel, Z, Y, NOISE)
    extended = posterior.assuming(NEW[:1]).assuming(NEW[1:3])
    z, y = np.vstack([Z, NEW[:3]]), np.r_[Y, posterior.mean(NEW[:3])]
    expected = oracle(kernel, z, y, np.r_[NOISE, [1e-10] * 3]).predict(NEW[3:], return_std=True)
    assert np.allclose(extended.moments(NEW[3:]), expected, atol=1e-5)
    assert np.all(extended.moments(NEW[:3])[1] < 1e-4)


@every_kernel
def test_leaving_one_out_equals_refitting_without_it(kernel):
    error, spread = Posterior.given(kernel, Z, Y, NOISE).left_out()
    mean, std = oracle(kernel, Z[1:], Y[1:], NOISE[1:]).predict(Z[:1], return_std=True)
    assert error[0] == pytest.approx(Y[0] - mean[0], abs=1e-6)
    assert spread[0] == pytest.approx(np.sqrt(std[0] ** 2 + NOISE[0]), abs=1e-6)


@every_kernel
def test_the_posteriors_gradients(kernel):
    posterior = Posterior.given(kernel, Z, Y, NOISE)
    *_, mean_gradient, std_gradient = posterior.slopes(NEW)
    assert np.allclose(mean_gradient, differences(posterior.mean, NEW), atol=1e-5)
    assert np.allclose(std_gradient, differences(lambda z: posterior.moments(z)[1], NEW), atol=1e-5)


@every_kernel
@pytest.mark.parametrize("leave_one_out", [False, True])
def test_the_criterions_gradient(kernel, leave_one_out):
    half_told = np.where(np.arange(25) % 2, NOISE, np.nan)
    criterion, theta = criterion_for(kernel, half_told, leave_one_out)
    gradient, hessian = criterion.derivatives(criterion.at(theta))
    assert np.allclose(gradient, differences(lambda t: criterion.at(t).loss, theta), atol=1e-4)
    assert np.linalg.eigvalsh(hessian).min() > 0


@pytest.mark.parametrize("leave_one_out", [False, True])
def test_the_fit_ends_near_the_minimum_that_scipy_finds(leave_one_out):
    kernel = Kernel("matern52", 0, np.ones(3), 1)
    criterion, _ = criterion_for(kernel, np.full(25, np.nan), leave_one_out)
    start = criterion.at(criterion.prior.mode)
    fit = criterion.minimise(start, np.ones(5, dtype=bool))
    polished = minimize(lambda theta: criterion.at(theta).loss, fit.theta, method="Nelder-Mead")
    assert start.loss - 3 > fit.loss
    assert fit.loss < polished.fun + 0.5


def test_equal_points_without_noise_still_factorise():
    kernel = replace(Kernel("rbf", 0, np.ones(3), 1), lengths=np.full(3, 50.0))
    posterior = Posterior.given(kernel, np.zeros((200, 3)), np.ones(200), 0.0)
    assert posterior.assuming(np.zeros((5, 3))).mean(np.zeros((1, 3))) == pytest.approx(1)
