"""What goes wrong in the plain loop, as far as the model and the search are concerned."""

import math
import re
from decimal import Decimal

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import qmc

from tests.support.lab import categorical, integer, real

PLANE = [real("a"), real("b")]


def bowl(a, b, **_):
    return -((a - 0.3) ** 2) - (b - 0.6) ** 2


def scattered(count, names="ab", seed=0):
    rows = qmc.LatinHypercube(len(names), rng=seed).random(count)
    return [dict(zip(names, row, strict=True)) for row in rows.tolist()]


def table(observations):
    return np.array([list(o["parameters"].values()) for o in observations])


@pytest.mark.parametrize(
    "acquisition", ["auto", "ei", "ucb", {"name": "ei", "optimizer": "global"}]
)
@pytest.mark.parametrize(("goal", "sign"), [("maximize", 1), ("minimise", -1)])
def test_the_loop_reaches_the_optimum(sqlite_lab, acquisition, goal, sign):
    outcomes = [{"name": "y", "goal": goal}]
    experiment = sqlite_lab.create(parameters=PLANE, outcomes=outcomes, acquisition=acquisition)
    experiment.run(lambda a, b: sign * bowl(a, b), 20)
    best = experiment.best()
    assert best["observed"][0]["parameters"] == pytest.approx({"a": 0.3, "b": 0.6}, abs=0.03)
    assert best["recommended"][0]["parameters"] == pytest.approx({"a": 0.3, "b": 0.6}, abs=0.03)


def test_a_mixed_space_is_searched_in_every_parameter(sqlite_lab):
    def reaction(temperature, loading, cycles, molarity, ligand):
        misses = (temperature - 92.5) / 80, math.log10(loading / 0.5) / 2, (cycles - 3) / 7
        return {"P": 0, "Q": 0.2, "R": -0.1}[ligand] + molarity - sum(m * m for m in misses)

    experiment = sqlite_lab.create(
        parameters=[
            real("temperature", 30, 110, step=0.5),
            real("loading", 0.1, 10, scale="log"),
            integer("cycles", 1, 8),
            {"name": "molarity", "type": "discrete", "values": [0.057, 0.1, 0.153]},
            categorical("ligand", "P", "Q", "R"),
        ]
    )
    experiment.run(reaction, 35)
    assert experiment.best()["observed"][0]["values"]["y"] > 0.353 - 0.01


def test_twelve_combinations_are_each_given_once(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[categorical("p", *"ABC"), categorical("q", *"WXYZ")])
    told = experiment.run(lambda p, q: ord(p) * ord(q), 12)
    assert len({tuple(o["parameters"].values()) for o in told}) == 12
    assert experiment.refused("ask").code == "space_exhausted"


def test_a_grid_too_large_to_list_is_still_used_up_exactly(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[integer("a", 0, 49), integer("b", 0, 49)])
    grid = [{"a": a, "b": b} for a in range(50) for b in range(50)]
    left = [grid.pop(i) for i in (2400, 1300, 7)]
    experiment.tell_points(grid, lambda a, b: bowl(a / 50, b / 50))
    reply = experiment.post("ask", {"count": 4})
    assert sorted(table(reply["observations"]).tolist()) == [[p["a"], p["b"]] for p in left[::-1]]
    assert "Only 3 of 4" in reply["warnings"][0]
    assert experiment.refused("ask").code == "space_exhausted"


def test_a_quadratic_on_integers_never_repeats(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[integer("a", -30, 30), integer("b", -30, 30)])
    points = table(experiment.run(lambda a, b: -((a - 7) ** 2) - (b + 4) ** 2, 80))
    assert len(np.unique(points, axis=0)) == 80
    assert [7, -4] in points.tolist()


def test_fifty_replicates_teach_the_noise(sqlite_lab):
    rng = np.random.default_rng(0)
    experiment = sqlite_lab.create(model={"name": "gp", "warp": False})
    points = [{"x": 0.4}] * 50 + scattered(8, "x")
    experiment.tell_points(points, lambda x: 10 * x + rng.normal(0, 0.5))
    belief = experiment.predict({"x": 0.4})["predictions"][0]["y"]
    assert belief["noise"] == pytest.approx(0.5, rel=0.25)
    assert belief["std"] < 0.1
    assert experiment.ask_one()["predicted"]


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_the_json_text_is_on_the_grid(sqlite_lab, scale):
    parameters = [real("a", 0.1, 110, step=0.1, scale=scale), real("b", 0.7, 30, step=0.03)]
    experiment = sqlite_lab.create(parameters=parameters)
    experiment.run(lambda a, b: bowl(a / 100, b / 30), 5, count=8)
    text = sqlite_lab.http.get(f"{experiment.path}/observations").text
    printed = re.findall(r'"parameters":\{"a":([^,]+),"b":([^}]+)\}', text)
    assert len(printed) == 40
    for a, b in printed:
        assert Decimal(a) % Decimal("0.1") == 0 == (Decimal(b) - Decimal("0.7")) % Decimal("0.03")


@pytest.mark.parametrize(("sign", "bound"), [(1, 0.2), (-1, 1e-4)])
@pytest.mark.parametrize("digits", [15, 6])
def test_an_optimum_on_a_log_bound_is_hit_and_its_echo_accepted(sqlite_lab, sign, bound, digits):
    experiment = sqlite_lab.create(parameters=[real("x", 1e-4, 0.2, scale="log")])
    asked = []
    for _ in range(12):
        point = experiment.ask_one()
        asked.append(x := point["parameters"]["x"])
        echo = {"x": float(f"{x:.{digits}g}")}
        result = {"id": point["id"], "parameters": echo, "values": {"y": sign * math.log(x)}}
        assert experiment.post("tell", result)["warnings"] == []
    assert bound in asked
    assert all(1e-4 <= x <= 0.2 for x in asked)


def test_two_plates_without_data_are_well_spread(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[real(name) for name in "abc"])
    points = table(experiment.ask(96) + experiment.ask(96))
    at_random = np.random.default_rng(0).random((20, 192, 3))
    assert qmc.discrepancy(points) < min(map(qmc.discrepancy, at_random))
    assert pdist(points).min() > np.median([pdist(draw).min() for draw in at_random])


@pytest.mark.parametrize("told", [1, 15])
def test_results_that_say_nothing_keep_the_design_going(sqlite_lab, told):
    experiment = sqlite_lab.create(parameters=PLANE)
    points = experiment.run(lambda a, b: 0, told) + experiment.ask(32 - told)
    quadrants = np.histogram2d(*table(points).T, bins=2, range=[(0, 1), (0, 1)])[0]
    assert quadrants.min() >= 6
    assert pdist(table(points)).min() > 0.005


@pytest.mark.parametrize(
    ("factor", "shift", "size"), [(1e-12, 0, 1), (1e12, 0, 1), (1, 1e9, 1), (1, 0, 1e-15)]
)
@pytest.mark.parametrize("acquisition", ["auto", "ei", "ucb"])
def test_units_do_not_change_the_next_point(sqlite_lab, factor, shift, size, acquisition):
    def next_point(factor, shift, size):
        parameters = [real("a", 0, size), real("b", 0, size)]
        experiment = sqlite_lab.create(parameters=parameters, acquisition=acquisition)
        points = [{"a": p["a"] * size, "b": p["b"] * size} for p in scattered(10)]
        experiment.tell_points(points, lambda a, b: bowl(a / size, b / size) * factor + shift)
        return table(experiment.ask()) / size

    assert np.allclose(next_point(factor, shift, size), next_point(1, 0, 1), atol=0.005)


@pytest.mark.parametrize("disaster", [-1e6, -1e100])
def test_one_disaster_does_not_wreck_the_search(sqlite_lab, disaster):
    experiment = sqlite_lab.create(parameters=PLANE)
    experiment.tell_points(scattered(30), lambda a, b: 1 + bowl(a, b))
    experiment.tell_points([{"a": 0.9, "b": 0.1}], lambda a, b: disaster)
    told = experiment.run(lambda a, b: 1 + bowl(a, b), 6)
    assert max(o["values"]["y"] for o in told) > 0.998


def test_a_told_std_is_used_and_the_rest_is_inferred(sqlite_lab):
    rng = np.random.default_rng(0)
    experiment = sqlite_lab.create(model={"name": "gp", "warp": False})
    places = np.linspace(0, 1, 40).tolist()
    results = [{"parameters": {"x": x}, "values": {"y": x + rng.normal(0, 0.1)}} for x in places]
    for i in range(0, 40, 2):
        results[i] |= {
            "values": {"y": places[i] + 50 * (i == 30)},
            "std": {"y": 0.1 + 99 * (i == 30)},
        }
    results[10]["std"] = {"y": 0}
    experiment.post("tell", {"observations": results})
    exact, doubted = experiment.predict({"x": places[10]}, {"x": places[30]})["predictions"]
    assert exact["y"]["mean"] == pytest.approx(places[10], abs=1e-3)
    assert exact["y"]["std"] < 1e-2
    assert doubted["y"]["mean"] == pytest.approx(places[30], abs=0.15)
    assert doubted["y"]["noise"] < 1


def test_earlier_results_replace_the_design(sqlite_lab):
    experiment = sqlite_lab.create(parameters=PLANE)
    experiment.tell_points(scattered(100), bowl)
    point = experiment.ask_one()
    assert point["source"] == "auto"
    assert point["predicted"]["y"]["mean"] == pytest.approx(bowl(**point["parameters"]), abs=0.02)


def test_a_lucky_result_is_observed_but_not_recommended(sqlite_lab):
    rng = np.random.default_rng(1)
    experiment = sqlite_lab.create()
    experiment.tell_points(scattered(60, "x"), lambda x: -4 * (x - 0.5) ** 2 + rng.normal(0, 0.08))
    (lucky,) = experiment.tell_points([{"x": 0.72}], lambda x: 0.2)
    best = experiment.best()
    assert best["observed"] == [lucky]
    assert best["recommended"][0]["parameters"]["x"] == pytest.approx(0.5, abs=0.07)


def test_a_point_that_the_rig_cannot_reach_is_not_asked_again(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[real("t", 30, 110)])
    asked = []
    for _ in range(20):
        point = experiment.ask_one()
        asked.append(point["parameters"]["t"])
        run = min(asked[-1], 108)
        experiment.post("tell", {"id": point["id"], "parameters": {"t": run}, "values": {"y": run}})
    assert 1 <= sum(t > 109 for t in asked) <= 3


def test_a_grid_of_ten_trillion_points_is_searched_not_listed(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[integer(f"p{i}", 0, 19) for i in range(10)])
    told = experiment.run(lambda **p: -sum((level - 13) ** 2 for level in p.values()), 50)
    assert max(o["values"]["y"] for o in told) > -40


def test_a_batch_is_spread_by_assuming_its_predictions(sqlite_lab):
    experiment = sqlite_lab.create(parameters=PLANE)
    experiment.tell_points(scattered(6), bowl)
    assert pdist(table(experiment.ask(4) + experiment.ask(4))).min() > 0.01


def test_more_results_than_the_model_takes_still_lead_to_the_optimum(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[real(name) for name in "abcde"])

    def measure(**point):
        return -sum((value - 0.3) ** 2 for value in point.values())

    earlier = experiment.tell_points(scattered(4000, "abcde"), measure)
    assert measure(**experiment.ask_one()["parameters"]) > max(o["values"]["y"] for o in earlier)


def test_a_hundred_parameters_and_a_batch_of_384(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[real(f"p{i}") for i in range(100)])
    experiment.run(lambda **point: sum(point.values()), 1, count=8)
    points = table(experiment.ask(384))
    assert len(np.unique(points, axis=0)) == 384


@pytest.mark.parametrize("pooled", [False, True])
def test_crowded_levels_of_a_list_are_told_apart(sqlite_lab, pooled):
    days = [1, 2, 3, 5, 7, 10, 14, 21, 28, 56, 90, 180, 365, 730, 1460]
    age = real("age", 1, 1460) if pooled else {"name": "age", "type": "discrete", "values": days}
    pool = [{"age": day} for day in days] if pooled else []

    def error(warp):
        model = {"name": "gp", "warp": warp}
        outcomes = [{"name": "y", "goal": "learn"}]
        keys = {"outcomes": outcomes, "model": model, "candidates": pool}
        experiment = sqlite_lab.create(parameters=[age], **keys)
        experiment.tell_points([{"age": day} for day in days[::2]], lambda age: math.log(age))
        predictions = experiment.predict(*({"age": day} for day in days[1::2]))["predictions"]
        return np.abs([p["y"]["mean"] for p in predictions] - np.log(days[1::2])).mean()

    assert error(warp=True) < min(0.15, error(warp=False) / 2)


def test_a_list_that_a_rule_cuts_short_is_learned_on_its_evened_scale(sqlite_lab):
    levels = [1, 2, 3, 5, 7, 14, 28, 180, 365]
    points = [point | {"days": levels[i % 7]} for i, point in enumerate(scattered(124))]

    def measure(a, b, days):
        return math.sin(3 * a) + b * b + days / 14

    means = sqlite_lab.predicted_means(
        points[:24],
        points[24:],
        measure,
        parameters=[*PLANE, {"name": "days", "type": "discrete", "values": levels}],
        constraints=["days <= 28"],
    )
    errors = np.subtract(means, [measure(**point) for point in points[24:]])
    assert np.sqrt(np.mean(errors**2)) < 0.012


def test_slips_in_a_part_that_the_rules_pin_do_not_blur_the_model(sqlite_lab):
    """The two sums leave c no freedom but rounding error."""
    slips = np.random.default_rng(0).normal(0, 0.002, 15)
    points = [{"a": a, "b": 0.63 - a, "c": 0.37} for a in np.linspace(0, 0.63, 29).tolist()]
    weighed = [point | {"c": 0.37 + slip} for point, slip in zip(points[::2], slips, strict=True)]
    means = sqlite_lab.predicted_means(
        weighed,
        points[1::2],
        lambda a, **_: math.sin(9 * a),
        parameters=[*PLANE, real("c")],
        constraints=["a + b + c == 1", "a + b == 0.63"],
    )
    assert means == pytest.approx([math.sin(9 * point["a"]) for point in points[1::2]], abs=0.005)


def test_results_told_in_a_cycle_all_have_a_say_in_the_hyperparameters(sqlite_lab):
    """Of 799 results, 400 at an even stride would all be of one kind."""
    rng = np.random.default_rng(0)
    points = [point | {"kind": "PQ"[i % 2]} for i, point in enumerate(scattered(899))]

    def response(a, b, kind):
        return math.sin(5 * a + 2 * (kind == "Q")) + b * (kind == "Q")

    means = sqlite_lab.predicted_means(
        points[:799],
        points[799:],
        lambda **point: response(**point) + rng.normal(0, 0.05),
        parameters=[*PLANE, categorical("kind", *"PQ")],
    )
    errors = np.subtract(means, [response(**point) for point in points[799:]])
    assert np.sqrt(np.mean(errors**2)) < 0.02
