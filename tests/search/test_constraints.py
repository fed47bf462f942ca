"""Every suggestion can be run exactly as it is printed."""

import math
from decimal import Decimal

import numpy as np
import pytest

from tests.support.lab import categorical, integer, real

EIGHT = "abcdefgh"


def closeness(wanted):
    return lambda **point: -sum((point[name] - value) ** 2 for name, value in wanted.items())


def table(observations):
    return np.array([list(o["parameters"].values()) for o in observations])


def as_printed(observation):
    return [Decimal(repr(value)) for value in observation["parameters"].values()]


@pytest.mark.parametrize("step", ["0.05", "0.01"])
def test_stepped_fractions_sum_to_one_as_printed(sqlite_lab, step):
    parameters = [real(name, step=float(step)) for name in "abcd"]
    experiment = sqlite_lab.create(parameters=parameters, constraints=["a + b + c + d == 1"])
    told = experiment.run(closeness({"a": 0.15, "b": 0.6, "c": 0}), 20, count=10)
    assert len(np.unique(table(told), axis=0)) == 200
    for point in map(as_printed, told):
        assert sum(point) == 1
        assert all(value % Decimal(step) == 0 for value in point)
    assert max(o["values"]["y"] for o in told) > -3e-4


def test_integers_under_a_sum(sqlite_lab):
    parameters = [integer(name, 0, 10) for name in "abc"]
    experiment = sqlite_lab.create(parameters=parameters, constraints=["a + b + c <= 10"])
    points = table(experiment.run(closeness({"a": 9, "b": 9}), 20, count=10))
    assert points.sum(axis=1).max() == 10
    assert len(np.unique(points, axis=0)) == 200


def test_unlike_steps_and_two_equalities(sqlite_lab):
    experiment = sqlite_lab.create(
        parameters=[
            real(name, 0, 500, step=step)
            for name, step in zip("abcde", (2, 3, 5, 7, 0.5), strict=True)
        ],
        constraints=["a + b + c + d + e == 601", "2*a - 3*b == 7"],
    )
    points = table(experiment.run(closeness({"c": 100}), 4, count=8))
    assert np.all(points.sum(axis=1) == 601)
    assert np.all(points[:, :2] @ [2, -3] == 7)
    assert all(len(set(column)) > 3 for column in points.T)


def test_a_thin_region_is_sampled_well_and_searched(sqlite_lab):
    rule = f"{' + '.join(EIGHT)} <= 0.01"
    experiment = sqlite_lab.create(parameters=[real(name) for name in EIGHT], constraints=[rule])
    design = table(experiment.run(closeness({"a": 0.004, "b": 0.002}), 1, count=64))
    assert design.sum(axis=1).max() <= 0.01 + 1e-12
    # Uniform points in this simplex have a mean of 0.01/9 in each parameter.
    assert np.allclose(design.mean(axis=0), 0.01 / 9, rtol=0.5)
    experiment.run(closeness({"a": 0.004, "b": 0.002}), 10)
    assert experiment.best()["observed"][0]["values"]["y"] > -(3e-4**2)


def test_a_ratio_on_log_scales(sqlite_lab):
    parameters = [real("p1", 1e-6, 1, scale="log"), real("p2", 1e-6, 1, scale="log")]
    experiment = sqlite_lab.create(parameters=parameters, constraints=["p2 <= 4*p1"])
    points = table(experiment.run(lambda p1, p2: math.log(p2 / p1), 2, count=30))
    assert np.all(points[:, 1] <= 4 * points[:, 0] * (1 + 1e-9))
    assert np.histogram(np.log10(points[:30, 0]), bins=3, range=(-6, 0))[0].min() >= 2
    assert (points[:, 1] / points[:, 0]).max() > 3.9


@pytest.mark.parametrize(
    "rules",
    [
        ["a + b >= 1.5", "a + b <= 1.4"],
        ["a + b == 2.5"],
        ["2*n + 4*m == 1001"],
        ["a*a + b*b > 3"],
        ["a < 0.2 and a > 0.8"],
        ["a*b == 0.3"],
        ["a + b"],
    ],
    ids=str,
)
def test_rules_that_nothing_can_meet_are_refused_at_creation(sqlite_lab, rules):
    parameters = [real("a"), real("b"), integer("n", 0, 1000), integer("m", 0, 1000)]
    refusal = sqlite_lab.refuses_to_create(parameters=parameters, constraints=rules)
    assert refusal.status == 422
    assert refusal.pointer.startswith("/constraints")


def test_an_exact_ratio_is_refused_with_the_form_that_works(sqlite_lab):
    parameters = [real("a"), real("b")]
    refusal = sqlite_lab.refuses_to_create(parameters=parameters, constraints=["a/b == 2"])
    assert "a == 2*b" in refusal.detail
    point = sqlite_lab.create(parameters=parameters, constraints=["a == 2*b"]).ask_one()
    assert point["parameters"]["a"] == pytest.approx(2 * point["parameters"]["b"])


@pytest.mark.parametrize("rules", [[], ["a + b + c <= 1"], ["a + b + c == 1"]], ids=str)
def test_an_optimum_at_a_vertex_gives_no_near_duplicates(sqlite_lab, rules):
    experiment = sqlite_lab.create(parameters=[real(name) for name in "abc"], constraints=rules)
    points = table(experiment.run(lambda a, b, c: 2 * a - b - c / 2, 40))
    assert np.abs(points - [1, 0, 0]).max(axis=1).min() < 2e-3
    gaps = np.abs(points[:, None] - points).max(axis=2)[np.triu_indices(40, 1)]
    assert gaps.min() > 1e-3
    assert np.sum(gaps < 1e-2) <= 3


@pytest.mark.parametrize("total", [[], [f"{' + '.join(EIGHT)} == 80"]], ids=["free", "mixture"])
def test_ingredients_are_absent_or_at_least_five(sqlite_lab, total):
    rules = [f"{name} == 0 or {name} >= 5" for name in EIGHT] + [f"count({', '.join(EIGHT)}) <= 3"]
    parameters = [real(name, 0, 50) for name in EIGHT]
    experiment = sqlite_lab.create(parameters=parameters, constraints=rules + total)
    points = table(experiment.run(closeness({"b": 30, "e": 40, "h": 10}), 8, count=6))
    assert np.all((points == 0) | (points >= 5))
    assert np.count_nonzero(points, axis=1).max() == 3
    assert points.any(axis=0).all()
    assert not total or np.allclose(points.sum(axis=1), 80, rtol=0, atol=1e-9)
    assert experiment.best()["observed"][0]["values"]["y"] > -150


def test_curved_and_logical_rules_hold_and_their_edge_is_found(sqlite_lab):
    experiment = sqlite_lab.create(
        parameters=[
            real("t", 30, 110, step=0.5),
            real("time", 1, 100),
            categorical("s", "THF", "DMF"),
        ],
        constraints=["t*time <= 4000", "s != 'THF' or t <= 65"],
    )
    told = experiment.run(lambda t, time, s: t + time / 10 + 60 * (s == "THF"), 30)
    for t, time, s in (o["parameters"].values() for o in told):
        assert t * time <= 4000 + 1e-8
        assert s != "THF" or t <= 65
    assert max(o["values"]["y"] for o in told) > 65 + 60 + 400 / 65 - 0.6


def test_fixing_part_of_a_mixture(sqlite_lab):
    parameters = [real(name) for name in "abc"]
    experiment = sqlite_lab.create(parameters=parameters, constraints=["a + b + c == 1"])
    points = table(experiment.run(closeness({"b": 0.03}), 3, count=4, fixed={"a": 0.9}))
    assert np.all(points[:, 0] == 0.9)
    assert np.allclose(points.sum(axis=1), 1, rtol=0, atol=1e-12)
    for fixed in ({"a": 1.2}, {"a": 0.7, "b": 0.7}):
        refusal = experiment.refused("ask", {"fixed": fixed})
        assert refusal.status == 422
        assert "a + b + c == 1" in refusal.detail
    assert table(experiment.ask(fixed={"a": 1})).tolist() == [[1, 0, 0]]
    assert experiment.refused("ask", {"fixed": {"a": 1}}).code == "no_feasible_point"


def test_a_plate_shares_its_temperature(sqlite_lab):
    experiment = sqlite_lab.create(
        parameters=[real("t", 20, 80), *(real(name, step=0.02) for name in "abcd")],
        constraints=["a + b + c + d == 1", "t*a <= 40"],
    )
    for _ in range(2):
        points = table(experiment.run(closeness({"a": 0.3, "t": 60}), 1, count=48, shared=["t"]))
        assert len(set(points[:, 0])) == 1
        assert len(np.unique(points, axis=0)) == 48
        assert np.all(points[:, 0] * points[:, 1] <= 40 + 1e-9)


def test_a_shared_value_in_a_pool_leaves_enough_rows(sqlite_lab):
    pool = [{"t": 5, "x": x / 10} for x in range(6)] + [{"t": t, "x": 0.5} for t in range(10, 90)]
    experiment = sqlite_lab.create(parameters=[real("t", 0, 100), real("x")], candidates=pool)
    assert table(experiment.ask(6, shared=["t"]))[:, 0].tolist() == [5] * 6


@pytest.mark.parametrize("design", ["sobol", "lhs", "random", "gsx", "kmeans"])
def test_a_design_copes_with_a_slice_of_one_point_or_none(sqlite_lab, design):
    keys = {"parameters": [real("a"), real("b")], "initial": {"design": design}}
    mixture = sqlite_lab.create(**keys, constraints=["a + b == 1"])
    (only,) = mixture.ask(2, fixed={"a": 0.25})
    assert only["parameters"] == {"a": 0.25, "b": 0.75}
    pool = sqlite_lab.create(**keys, candidates=[{"a": 0, "b": 1}, {"a": 1, "b": 0}])
    assert pool.refused("ask", {"fixed": {"a": 0.25}}).code == "no_feasible_point"


@pytest.mark.parametrize("relation", ["==", "<="])
def test_a_continuous_mixture_is_printed_short_and_sums_exactly(sqlite_lab, relation):
    parameters = [real(name, 0, 100) for name in "abcde"]
    rules = [f"a + b + c + d + e {relation} 100"]
    experiment = sqlite_lab.create(parameters=parameters, constraints=rules)
    for observation in experiment.run(lambda **p: sum(v**0.5 for v in p.values()), 2, count=12):
        amounts = observation["parameters"].values()
        assert all(amount == round(amount, 5) for amount in amounts)
        assert round(sum(amounts), 9) <= 100


@pytest.mark.parametrize("step", [{}, {"step": 0.01}])
def test_a_shared_value_in_a_mixture_leaves_enough_points(sqlite_lab, step):
    parameters = [real(name, **step) for name in "abc"]
    experiment = sqlite_lab.create(parameters=parameters, constraints=["a + b + c == 1"])
    experiment.run(lambda a, b, c: a, 1, count=8)
    points = [o["parameters"] for o in experiment.ask(8, shared=["a"], acquisition="mean")]
    assert len(points) == 8
    (a,) = {point["a"] for point in points}
    assert a > 0.5


def test_three_of_twenty_ingredients_are_varied(sqlite_lab):
    names = [f"i{j}" for j in range(20)]
    rules = [" + ".join(names) + " == 100", f"count({', '.join(names)}) <= 3"]
    parameters = [real(name, 0, 50, step=0.5) for name in names]
    experiment = sqlite_lab.create(parameters=parameters, constraints=rules)
    amounts = np.array([list(o["parameters"].values()) for o in experiment.ask(24)])
    assert np.all(amounts.sum(axis=1) == 100)
    assert np.count_nonzero(amounts, axis=1).max() == 3
    assert amounts.any(axis=0).sum() >= 18
