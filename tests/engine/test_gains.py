"""Expected gains against numerical integration, and hypervolume gains against moocore."""

import moocore
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm

from asktell.engine.acquisitions.pareto import front_of, hypervolume_gain
from asktell.engine.acquisitions.situation import Standing
from asktell.engine.goals import Plain, Target
from asktell.engine.models.warps import Warp
from asktell.engine.normal import log_between, log_excess, quadrature


class Standardised:
    (warp,) = Warp.family(np.array([-1.0, 1.0]), 1, 1)


class Believing:
    """A probe of one point, whose outcomes have the given means and standard deviations."""

    def __init__(self, means, stds):
        self.means, self.stds = means, stds

    def moments(self, outcome):
        return np.array([self.means[outcome]]), np.array([self.stds[outcome]])


@pytest.mark.parametrize("z", [-1e4, -150, -99, -40, -5, -0.3, 0, 2, 30])
def test_log_excess_far_into_the_tail(z):
    # With φ(z) taken out, the integrand stays within floating point.
    tail = min(z, 0)
    integrand = lambda t: t * np.exp(-0.5 * (t - z) ** 2 + 0.5 * tail**2)  # noqa: E731
    integral = quad(integrand, 0, max(z, 0) + 40 / (1 - tail))[0]
    assert log_excess(np.array([z]))[0] == pytest.approx(
        np.log(integral) + norm.logpdf(tail), abs=1e-5
    )


def test_log_between_in_either_tail():
    low, high = np.array([-1, 30, -31.0]), np.array([2, 31, -30.0])
    expected = [np.log(norm.cdf(2) - norm.cdf(-1)), norm.logsf(30), norm.logsf(30)]
    assert np.allclose(log_between(low, high), expected)


@pytest.mark.parametrize("variables", [1, 2, 3, 4, 40])
def test_quadrature_is_exact_for_linear_functions(variables):
    nodes, weights = quadrature(variables)
    assert np.allclose(nodes @ weights, 0)
    assert np.allclose((nodes * weights) @ nodes.T, np.eye(variables))


@pytest.mark.parametrize("width", [1e-4, 0.05, 1.5])
def test_a_targets_moments_and_gain(width):
    goal, probe, outcome = Target(0, Standardised, 0.4), Believing([1.0], [0.7]), norm(1, 0.7)
    miss = outcome.expect(lambda y: abs(y - 0.4))
    spread = np.sqrt(outcome.expect(lambda y: (y - 0.4) ** 2) - miss**2)
    gain = outcome.expect(lambda y: width - abs(y - 0.4), lb=0.4 - width, ub=0.4 + width)
    assert np.allclose(goal.moments(probe), [[-miss], [spread]])
    assert goal.log_gain(probe, np.array([-width]))[0, 0] == pytest.approx(np.log(gain), abs=1e-4)


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("seed", range(4))
def test_the_hypervolume_gain(count, seed):
    rng = np.random.default_rng(seed)
    # Rounded, so that the front has ties.
    known = rng.standard_normal((30, count)).round(1)
    goals = [Plain(j, Standardised) for j in range(count)]
    standing = Standing(known, dict(enumerate(known.T)), True)
    score = hypervolume_gain(goals, standing)
    volume = moocore.Hypervolume(ref=front_of(goals, standing)[1], maximise=True)

    def gain(point):
        return volume(np.vstack([known, point])) - volume(known)

    for point in rng.normal(1, 1, (10, count)):
        certain = score.plain(Believing(point, [1e-9] * count))[0]
        assert certain == pytest.approx(gain(point), abs=1e-6)
    sampled = [gain(point) for point in rng.normal(1, 0.6, (2000, count))]
    expected = score.plain(Believing([1] * count, [0.6] * count))[0]
    assert expected == pytest.approx(np.mean(sampled), abs=4 * np.std(sampled) / np.sqrt(2000))
