"""Pools, designs, other models, and every way to combine them."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tests.support.lab import categorical, integer, problem, real

ACQUISITIONS = [
    "auto",
    "ei",
    "poi",
    "ucb",
    "std",
    "gsx",
    "gsy",
    "igs",
    "ideal",
    "qbc",
    "uidal",
    "sgsx",
    "nipv",
    "mean",
    "random",
]
NEED_STD = {"ei", "poi", "ucb", "std", "uidal", "sgsx", "nipv"}
LEARN = [{"name": "y", "goal": "learn"}]
PLANE = [real("a"), real("b")]
POOL = [{"a": a, "b": b} for a, b in np.random.default_rng(0).random((60, 2)).tolist()]
SPACES = {
    "ranges": {"parameters": PLANE},
    "mixed": {"parameters": [real("a"), integer("b", 0, 3), categorical("c", "P", "Q")]},
    "pool": {"parameters": PLANE, "candidates": POOL},
}
MODELS = {
    "gp": ("gp", set()),
    "forest": ({"name": "random_forest", "trees": 3}, {"nipv"}),
    "linear": ("linear", NEED_STD),
    "polynomial": ("polynomial", NEED_STD),
    "svr": ("svr", NEED_STD),
}


def wave(a, b, **_):
    return math.sin(5 * a) + b * b


def rows(observations):
    return [tuple(o["parameters"].values()) for o in observations]


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("model", MODELS)
def test_every_acquisition_works_or_is_refused_at_creation(sqlite_lab, model, space):
    settings, unserved = MODELS[model]
    experiment = sqlite_lab.create(**SPACES[space], model=settings)
    points = experiment.run(wave, 1, count=6)
    for name in ACQUISITIONS:
        if name in unserved:
            refusal = sqlite_lab.refuses_to_create(
                **SPACES[space], model=settings, acquisition=name
            )
            assert (refusal.status, refusal.pointer) == (422, "/acquisition")
            assert "igs" in refusal.detail
            assert experiment.refused("ask", {"acquisition": name}).status == 422
            continue
        points += (batch := experiment.ask(2, acquisition=name))
        assert [(o["source"], "mean" in o["predicted"]["y"]) for o in batch] == [(name, True)] * 2
    assert len(set(rows(points))) == len(points)
    assert space != "pool" or all(o["parameters"] in POOL for o in points)


@pytest.mark.parametrize(
    "model",
    [
        *({"kernel": kernel} for kernel in ("matern52", "matern32", "rbf", "rq")),
        {"mean": "linear", "noise": "none"},
        {"mean": "quadratic", "noise": {"y": 0.01}},
        {"hyperparameters": "loo"},
        {"hyperparameters": {"length_scales": {"a": 0.4, "b": 1.5}}},
        {"name": "polynomial", "degree": 5, "penalty": 1e-6},
        {"name": "svr", "epsilon": 0.01},
        "random_forest",
    ],
    ids=str,
)
def test_every_model_learns_a_smooth_response(sqlite_lab, model):
    experiment = sqlite_lab.create(parameters=PLANE, outcomes=LEARN, model=model)
    experiment.run(wave, 5, count=7)
    test_set = [{"parameters": point, "values": {"y": wave(**point)}} for point in POOL]
    metrics = experiment.post("evaluate", {"observations": test_set})["metrics"]["y"]
    means = [p["y"]["mean"] for p in experiment.predict(*POOL)["predictions"]]
    truth = np.array([wave(**point) for point in POOL])
    error = np.abs(means - truth)
    mse = np.mean(error**2)
    expected = {
        "mse": mse,
        "mae": error.mean(),
        "max_error": error.max(),
        "r2": 1 - mse / truth.var(),
    }
    assert metrics == pytest.approx(expected)
    assert metrics["r2"] > (0.7 if model == "random_forest" else 0.95)


def test_a_large_pool_gives_only_its_own_rows_and_none_twice(sqlite_lab):
    pool = np.random.default_rng(0).random((100_000, 2)).round(6).tolist()
    experiment = sqlite_lab.create(parameters=PLANE, candidates=[{"a": a, "b": b} for a, b in pool])
    points = rows(experiment.run(wave, 3, count=8) + experiment.ask(8) + experiment.ask(8))
    assert len(set(points)) == 40
    assert set(points) <= set(map(tuple, pool))
    assert max(wave(*point) for point in points) > 1.95


def test_a_pool_is_used_up_and_extended(sqlite_lab):
    experiment = sqlite_lab.create(parameters=PLANE, candidates=POOL[:10] * 2)
    points = experiment.run(wave, 1, count=6) + experiment.ask(8)
    assert experiment.refused("ask").code == "space_exhausted"
    experiment.post("candidates", {"candidates": POOL[8:13]})
    points += experiment.ask(8)
    assert sorted(rows(points)) == sorted((p["a"], p["b"]) for p in POOL[:13])


def test_gsx_in_a_long_pool_is_exactly_greedy(sqlite_lab):
    pool = np.random.default_rng(1).random((6000, 2))
    candidates = [{"a": a, "b": b} for a, b in pool.tolist()]
    initial = {"count": 1, "design": "gsx"}
    experiment = sqlite_lab.create(
        parameters=PLANE, candidates=candidates, acquisition="gsx", initial=initial
    )
    chosen = [cdist(pool, [pool.mean(axis=0)]).argmin()]
    while len(chosen) < 12:
        chosen.append(cdist(pool, pool[chosen]).min(axis=1).argmax())
    assert np.array_equal(rows(experiment.ask(12)), pool[chosen])


def test_a_latin_hypercube_has_one_point_in_each_slice(sqlite_lab):
    experiment = sqlite_lab.create(parameters=PLANE, initial={"count": 10, "design": "lhs"})
    slices = np.floor(10 * np.array(rows(experiment.ask(4) + experiment.ask(6))))
    assert np.array_equal(np.sort(slices, axis=0).T, [range(10)] * 2)


def test_kmeans_takes_a_point_from_each_cluster(sqlite_lab):
    centres = np.array([[0.1, 0.1], [0.2, 0.9], [0.9, 0.5]])
    pool = centres.repeat([200, 20, 50], axis=0) + np.random.default_rng(0).normal(
        0, 0.02, (270, 2)
    )
    experiment = sqlite_lab.create(
        parameters=PLANE,
        candidates=[{"a": a, "b": b} for a, b in pool.tolist()],
        initial={"count": 3, "design": "kmeans"},
    )
    assert np.allclose(sorted(rows(experiment.ask(3))), centres, atol=0.02)


@pytest.mark.parametrize("design", ["sobol", "lhs", "random", "gsx", "kmeans"])
@pytest.mark.parametrize("space", SPACES)
def test_every_design_goes_on_past_its_count_and_obeys_the_rules(sqlite_lab, design, space):
    initial = {"count": 4, "design": design}
    experiment = sqlite_lab.create(**SPACES[space], initial=initial, constraints=["a + b <= 1.3"])
    points = rows(experiment.ask(12))
    assert len(set(points)) == 12
    assert all(a + b <= 1.3 + 1e-9 for a, b, *_ in points)


@pytest.mark.parametrize("expression", ["(" * 1000 + "1" + ")" * 1000, "__import__('os')", "men"])
def test_a_formula_outside_the_language_is_refused(sqlite_lab, expression):
    refusal = sqlite_lab.refuses_to_create(acquisition={"name": "custom", "expression": expression})
    assert (refusal.status, refusal.pointer) == (422, "/acquisition/expression")


@pytest.mark.parametrize("expression", ["9**9**9", "log(-1)", "mean/0"])
def test_a_score_that_is_nowhere_finite_is_handled(sqlite_lab, expression):
    custom = {"name": "custom", "expression": expression}
    experiment = sqlite_lab.create(parameters=PLANE, acquisition=custom)
    experiment.run(wave, 1, count=6)
    reply = experiment.post("ask")
    assert "undefined everywhere" in reply["warnings"][0]
    assert len(experiment.predict(POOL[0], acquisition=custom)["scores"]) == 1


def test_a_score_is_searched_where_it_is_defined(sqlite_lab):
    custom = {"name": "custom", "expression": "log(id - 0.8) - 10*id"}
    experiment = sqlite_lab.create(parameters=[real("id")], acquisition=custom)
    experiment.run(lambda id: id, 1, count=6)
    assert experiment.ask_one()["parameters"]["id"] == pytest.approx(0.9, abs=0.002)


def test_a_parameter_called_mean_clashes_only_where_it_is_ambiguous(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[real("mean")], constraints=["mean >= 0.5"])
    assert experiment.ask_one()["parameters"]["mean"] >= 0.5
    asked = experiment.send("ask", {"acquisition": {"name": "custom", "expression": "mean + std"}})
    assert "'mean' is both a parameter and a score" in problem(asked).detail


@pytest.mark.parametrize(
    ("keys", "pointer", "cause"),
    [
        ({"acquisition": "eii"}, "/acquisition", "nearest known is 'ei'"),
        ({"acquisition": {"name": "sgsx", "alpha": 2}}, "/acquisition/alpha", "less than or equal"),
        ({"acquisition": {"name": "ideal", "density": 1}}, "/acquisition/density", "needs a pool"),
        ({"model": "random_forrest"}, "/model", "nearest known is 'random_forest'"),
        ({"model": {"kernel": "matern"}}, "/model/kernel", "matern52"),
        ({"objective": "y"}, "/outcomes/0/goal", "'record'"),
        ({"outcomes": [*LEARN, {"name": "z", "goal": "minimize"}]}, "/outcomes/1/goal", "'learn'"),
    ],
)
def test_a_bad_setting_is_pointed_at(sqlite_lab, keys, pointer, cause):
    refusal = sqlite_lab.refuses_to_create(**keys)
    assert (refusal.status, refusal.pointer) == (422, pointer)
    assert cause in refusal.detail


def test_a_python_keyword_serves_in_rules_and_scores(sqlite_lab):
    custom = {"name": "custom", "expression": "-abs(lambda - 0.7)"}
    experiment = sqlite_lab.create(parameters=[real("lambda")], constraints=["lambda >= 0.5"])
    told = experiment.run(lambda **point: point["lambda"], 1, count=4)
    assert min(o["parameters"]["lambda"] for o in told) >= 0.5
    assert experiment.ask_one(acquisition=custom)["parameters"]["lambda"] == pytest.approx(
        0.7, abs=0.002
    )
