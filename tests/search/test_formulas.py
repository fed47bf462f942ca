"""Each acquisition's scores from /predict, against its formula worked out here from scratch."""

import math

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern
from sklearn.linear_model import Ridge

from tests.support.lab import categorical, real

RNG = np.random.default_rng(0)
PARAMETERS = [real("a", 10, 30), real("b", 0.01, 1, scale="log"), categorical("c", "P", "Q")]
UNWARPED = {"name": "gp", "warp": False}


def draw(count):
    return [
        {"a": RNG.uniform(10, 30), "b": 10 ** RNG.uniform(-2, 0), "c": "PQ"[i % 2]}
        for i in range(count)
    ]


KNOWN, PROBES, FAILED = draw(9), draw(12), draw(2)


def response(a, b, c):
    return 50 + 20 * math.sin(a / 4) + 5 * math.log10(b) + 4 * (c == "Q")


def distances(points, others):
    def between(p, q):
        gaps = (p["a"] - q["a"]) / 20, math.log10(p["b"] / q["b"]) / 2, p["c"] != q["c"]
        return math.hypot(*gaps)

    return np.array([[between(p, q) for q in others] for p in points])


def beliefs(reply, name="y"):
    return (np.array([p[name][key] for p in reply["predictions"]]) for key in ("mean", "std"))


def formula(name, mean, std, y, d, alpha=None, kappa=2, form="sum", **_):
    errors, inverse = np.abs(mean[:, None] - y), (2 * d) ** -2.0
    remoteness = 2 / np.pi * np.arctan(1 / inverse.sum(axis=1))
    alpha = {"ideal": 5, "uidal": 1, "sgsx": 0.5}.get(name, 0) if alpha is None else alpha
    gain = mean - y.max() - alpha
    weights = np.exp(-4 * d**2) * inverse
    weights = (weights / weights.sum(axis=1, keepdims=True))[:, : len(y)]
    terms = (std / y.std()) ** alpha, (d.min(axis=1) ** 2) ** (1 - alpha)
    return {
        "ei": gain * norm.cdf(gain / std) + std * norm.pdf(gain / std),
        "poi": norm.cdf(gain / std),
        "ucb": mean + kappa * std,
        "std": std,
        "mean": mean,
        "gsx": d.min(axis=1),
        "gsy": errors.min(axis=1),
        "igs": (d[:, : len(y)] * errors).min(axis=1),
        "ideal": (weights * errors**2).sum(axis=1) / np.ptp(y) ** 2 + alpha * remoteness,
        "uidal": std / y.std() + alpha * remoteness,
        "sgsx": terms[0] + terms[1] if form == "sum" else terms[0] * terms[1],
    }[name]


@pytest.mark.parametrize(("goal", "sign"), [("maximize", 1), ("minimize", -1)])
@pytest.mark.parametrize("failed", [[], FAILED], ids=["", "failures"])
def test_the_scores_are_the_formulas(sqlite_lab, goal, sign, failed):
    outcomes = [{"name": "y", "goal": goal}]
    experiment = sqlite_lab.create(parameters=PARAMETERS, outcomes=outcomes, model=UNWARPED)
    experiment.tell_points(KNOWN + failed, lambda **p: None if p in failed else response(**p))
    y, d = sign * np.array([response(**p) for p in KNOWN]), distances(PROBES, KNOWN + failed)
    names = ["ei", "poi", "ucb", "std", "mean", "gsx", "gsy", "igs", "ideal", "uidal", "sgsx"]
    for acquisition in [
        *({"name": name} for name in names),
        *({"name": name, "alpha": 0.8} for name in ("ei", "poi", "ideal", "uidal", "sgsx")),
        {"name": "ucb", "kappa": 0.3},
        {"name": "sgsx", "form": "product"},
    ]:
        reply = experiment.predict(*PROBES, acquisition=acquisition)
        mean, std = beliefs(reply)
        expected = formula(mean=sign * mean, std=std, y=y, d=d, **acquisition)
        assert np.allclose(reply["scores"], expected, rtol=1e-6, atol=1e-12), acquisition


def test_ideal_worked_by_hand(sqlite_lab):
    """With y = 4x told at 0 and 1, at x = ¼: D = ½ and 3/2, and e = 1 and 3."""
    outcomes = [{"name": "y", "goal": "learn"}]
    experiment = sqlite_lab.create(outcomes=outcomes, model={"name": "linear", "penalty": 0})
    experiment.tell_points([{"x": 0}, {"x": 1}], lambda x: 4 * x)
    near, far = math.exp(-0.25) * 4, math.exp(-2.25) / 2.25
    expected = (near + 9 * far) / (near + far) / 16 + 5 * 2 / math.pi * math.atan(9 / 40)
    scores = experiment.predict({"x": 0.25}, {"x": 1}, acquisition="ideal")["scores"]
    assert scores == pytest.approx([expected, 0], abs=1e-9)


def test_ideals_density_factor(sqlite_lab):
    pool = draw(40)
    experiment = sqlite_lab.create(parameters=PARAMETERS, candidates=pool, model=UNWARPED)
    experiment.tell_points(KNOWN, response)
    plain, dense = (
        np.array(experiment.predict(*pool, acquisition={"name": "ideal", "density": w})["scores"])
        for w in (0, 0.5)
    )
    density = np.sort(distances(pool, pool), axis=1)[:, 1:4].mean(axis=1) ** -3
    assert np.allclose(dense, plain * (1 + 0.5 * density / density.max()))


def test_pending_points_count_as_known_in_scores_but_not_in_predictions(sqlite_lab):
    experiment = sqlite_lab.create(parameters=PARAMETERS, model=UNWARPED)
    experiment.tell_points(KNOWN, response)
    pending = [o["parameters"] for o in experiment.ask(2, acquisition="std")]
    reply = experiment.predict(*pending, acquisition="std")
    assert max(reply["scores"]) < 1e-2 < 1 < min(p["y"]["std"] for p in reply["predictions"])
    nearest = distances(PROBES, KNOWN + pending).min(axis=1)
    assert np.allclose(experiment.predict(*PROBES, acquisition="gsx")["scores"], nearest)


def test_fixed_hyperparameters_and_nipv_against_scikit_learn(sqlite_lab):
    pool, told = np.linspace(0, 1, 41), np.array([0.11, 0.22, 0.58, 0.93])
    y = np.sin(6 * told)
    model = {"hyperparameters": {"length_scales": 0.25, "signal_std": 1.5}, "noise": 0.1}
    candidates = [{"x": x} for x in pool]
    experiment = sqlite_lab.create(candidates=candidates, model=model)
    experiment.tell_points([{"x": x} for x in told], lambda x: math.sin(6 * x))

    def oracle(x, y):
        kernel = 1.5**2 * Matern(0.25, nu=2.5) + ConstantKernel(4 * np.sin(6 * told).var())
        fitted = GaussianProcessRegressor(kernel, alpha=0.01, optimizer=None).fit(x[:, None], y)
        return fitted.predict(pool[:, None], return_std=True)

    reply = experiment.predict(*candidates, acquisition="nipv")
    mean, std = oracle(told, y - y.mean())
    assert np.allclose(list(beliefs(reply)), [mean + y.mean(), std], atol=1e-6)
    falls = [np.mean(std**2 - oracle(np.r_[told, x], np.zeros(5))[1] ** 2) for x in pool]
    assert np.allclose(reply["scores"], falls, atol=1e-6)


def test_qbc_is_the_variance_of_bootstrapped_fits(sqlite_lab):
    x = np.linspace(0, 0.5, 60)
    y = 3 * x + RNG.normal(0, 1, 60)
    experiment = sqlite_lab.create(model="linear")
    values = iter(y)
    experiment.tell_points([{"x": place} for place in x], lambda x: next(values))
    reply = experiment.predict({"x": 0.25}, {"x": 1}, acquisition={"name": "qbc", "members": 50})
    fits = (Ridge(0.01).fit(x[rows, None], y[rows]) for rows in RNG.integers(60, size=(300, 60)))
    variance = np.var([fit.predict([[0.25], [1]]) for fit in fits], axis=0)
    assert reply["scores"] == pytest.approx(variance, rel=0.5)
    means = [p["y"]["mean"] for p in reply["predictions"]]
    assert means == pytest.approx(Ridge(0.01).fit(x[:, None], y).predict([[0.25], [1]]))


@pytest.mark.parametrize(
    "name", ["ei", "poi", "ucb", "std", "gsx", "igs", "ideal", "uidal", "sgsx"]
)
def test_an_ask_finds_the_highest_score(sqlite_lab, name):
    experiment = sqlite_lab.create(parameters=PARAMETERS, model=UNWARPED, acquisition=name)
    experiment.tell_points(KNOWN, response)
    axes = np.linspace(10, 30, 31), np.geomspace(0.01, 1, 21)
    grid = [{"a": a, "b": b, "c": c} for a in axes[0] for b in axes[1] for c in "PQ"]
    asked = experiment.ask_one()
    experiment.post("tell", {"id": asked["id"], "status": "cancelled"})
    found, *scores = experiment.predict(asked["parameters"], *grid, acquisition=name)["scores"]
    assert found >= max(scores) - 0.03 * np.ptp(scores)


@pytest.mark.parametrize("count", [2, 5])
def test_a_linear_objective_adds_its_outcomes_variances(sqlite_lab, count):
    names = ["yield", "lambda", "p", "q", "r"][:count]
    objective = {"expression": f"a + {' - 2*'.join(names)}", "goal": "minimize"}
    outcomes = [{"name": name} for name in names]
    experiment = sqlite_lab.create(parameters=PARAMETERS, outcomes=outcomes, objective=objective)
    told = experiment.tell_points(
        KNOWN, lambda a, b, c: {name: response(a + i, b, c) for i, name in enumerate(names)}
    )
    reply = experiment.predict(*PROBES, acquisition="ei")
    means, stds = np.array([list(beliefs(reply, name)) for name in names]).transpose(1, 0, 2)
    weights = np.array([1, -2, -2, -2, -2][:count])
    mean, std = beliefs(reply, "objective")
    assert np.allclose(mean, weights @ means + [p["a"] for p in PROBES])
    assert np.allclose(std, np.sqrt(weights**2 @ stds**2))
    y = -np.array([o["values"]["objective"] for o in told])
    assert np.allclose(reply["scores"], formula("ei", -mean, std, y, distances(PROBES, KNOWN)))


def test_a_product_of_outcomes_has_the_moments_of_a_product(sqlite_lab):
    outcomes = [{"name": "p"}, {"name": "q"}]
    experiment = sqlite_lab.create(parameters=PARAMETERS, outcomes=outcomes, objective="p*q^2")
    experiment.tell_points(KNOWN, lambda a, b, c: {"p": response(a, b, c), "q": math.cos(a) + b})
    reply = experiment.predict(*PROBES)
    (p, p_std), (q, q_std), (mean, std) = (beliefs(reply, n) for n in ("p", "q", "objective"))
    assert np.allclose(mean, p * (q**2 + q_std**2))
    fourth = q**4 + 6 * q**2 * q_std**2 + 3 * q_std**4
    assert np.allclose(std**2, (p**2 + p_std**2) * fourth - mean**2)


def test_several_outcomes_to_learn_count_alike_whatever_their_units(sqlite_lab):
    outcomes = [{"name": name, "goal": "learn"} for name in "pq"]
    experiment = sqlite_lab.create(parameters=PARAMETERS, outcomes=outcomes)
    told = experiment.tell_points(KNOWN, lambda a, b, c: {"p": 1e6 * response(a, b, c), "q": b})
    reply = experiment.predict(*PROBES, acquisition="std")
    relative = [list(beliefs(reply, n))[1] / np.std([o["values"][n] for o in told]) for n in "pq"]
    assert np.allclose(reply["scores"], np.mean(relative, axis=0))


def test_a_custom_expression_sees_the_outcomes_own_units_through_a_warp(sqlite_lab):
    outcomes = [{"name": "y", "goal": "minimize"}]
    experiment = sqlite_lab.create(parameters=PARAMETERS, outcomes=outcomes)
    told = experiment.tell_points(draw(30), lambda **p: math.exp(response(**p) / 3))
    custom = {"name": "custom", "expression": "mean - best + 2*std + gsx + a*(c == 'Q')"}
    reply = experiment.predict(*PROBES, acquisition=custom)
    mean, std = beliefs(reply)
    nearest = distances(PROBES, [o["parameters"] for o in told]).min(axis=1)
    bonus = np.array([p["a"] * (p["c"] == "Q") for p in PROBES])
    least = min(o["values"]["y"] for o in told)
    assert np.allclose(reply["scores"], least - mean + 2 * std + nearest + bonus)
    interval = reply["predictions"][0]["y"]
    assert interval["high"] - interval["mean"] > 1.05 * (interval["mean"] - interval["low"])
