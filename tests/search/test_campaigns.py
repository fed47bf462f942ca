"""Several goals, limits, targets, failures and context: does the search go where it should?"""

import math

import numpy as np
import pytest

from tests.support.lab import categorical, real

PLANE = [real("a"), real("b")]


def goals(**by_name):
    return [
        {"name": name, **(goal if isinstance(goal, dict) else {"goal": goal})}
        for name, goal in by_name.items()
    ]


def column(observations, name):
    return np.array([o["parameters"][name] for o in observations])


def trade_off(a, b):
    """The front is b = 0.7, for any a."""
    return {"gain": a - (b - 0.7) ** 2, "cost": a * a + (b - 0.7) ** 2}


@pytest.mark.parametrize("acquisition", ["auto", "ei", "ucb"])
def test_two_goals_spread_along_the_front(sqlite_lab, acquisition):
    outcomes = goals(gain="maximize", cost="minimize")
    experiment = sqlite_lab.create(parameters=PLANE, outcomes=outcomes, acquisition=acquisition)
    told = experiment.run(trade_off, 25)
    values = {o["id"]: (o["values"]["gain"], -o["values"]["cost"]) for o in told}
    unbeaten = {
        i
        for i, (p, q) in values.items()
        if not any(r >= p and s >= q and (r, s) != (p, q) for r, s in values.values())
    }
    best = experiment.best()
    assert {o["id"] for o in best["observed"]} == unbeaten
    for front in best.values():
        assert len(front) >= 10
        assert np.median(np.abs(column(front, "b") - 0.7)) < 0.05
        assert np.ptp(column(front, "a")) > 0.6


@pytest.mark.parametrize("count", [3, 6])
def test_more_goals_find_what_is_good_for_all(sqlite_lab, count):
    outcomes = goals(**{f"y{i}": "minimize" for i in range(count)})
    experiment = sqlite_lab.create(parameters=PLANE, outcomes=outcomes)
    told = experiment.run(
        lambda a, b: {f"y{i}": (a - i / count) ** 2 + 3 * (b - 0.8) ** 2 for i in range(count)}, 25
    )
    assert np.median(np.abs(column(told[-10:], "b") - 0.8)) < 0.07
    assert np.ptp(column(told[-10:], "a")) > 0.3


@pytest.mark.parametrize(
    "name", ["poi", "mean", "std", "gsx", "gsy", "igs", "ideal", "qbc", "uidal", "sgsx", "nipv"]
)
def test_every_acquisition_serves_several_goals_with_limits_and_failures(sqlite_lab, name):
    outcomes = goals(gain={"goal": "target", "target": 0.5}, cost={"goal": "minimize", "max": 0.8})
    experiment = sqlite_lab.create(parameters=PLANE, outcomes=outcomes, acquisition=name)
    experiment.run(trade_off, 1, count=6)
    experiment.run(lambda a, b: None, 1)
    assert [set(o["predicted"]) for o in experiment.ask(2)] == [{"gain", "cost"}] * 2


def test_a_target_is_hit(sqlite_lab):
    outcomes = goals(nm={"goal": "target", "target": 520})
    experiment = sqlite_lab.create(parameters=PLANE, outcomes=outcomes)
    experiment.run(lambda a, b: {"nm": 400 + 250 * a * a + 40 * b}, 15)
    best = experiment.best()
    assert best["observed"][0]["values"]["nm"] == pytest.approx(520, abs=1)
    assert best["recommended"][0]["predicted"]["nm"]["mean"] == pytest.approx(520, abs=1)


@pytest.mark.parametrize("acquisition", ["auto", "ei", "ucb"])
def test_a_limit_is_sought_first_and_then_respected(sqlite_lab, acquisition):
    def run(a, b):
        return {"y": a + b, "impurity": math.hypot(a - 0.15, b - 0.2)}

    outcomes = goals(y="maximize", impurity={"max": 0.1})
    experiment = sqlite_lab.create(parameters=PLANE, outcomes=outcomes, acquisition=acquisition)
    experiment.tell_points([{"a": a, "b": b} for a in (0.4, 0.7, 1) for b in (0.5, 1)], run)
    assert experiment.best()["observed"] == []
    experiment.run(run, 25)
    observed, recommended = (found[0] for found in experiment.best().values())
    assert observed["values"]["impurity"] <= 0.1
    assert observed["values"]["y"] > 0.35 + 0.1 * math.sqrt(2) - 0.03
    assert run(**recommended["parameters"])["impurity"] < 0.105


def test_the_edge_of_a_failing_region_is_found_and_mostly_kept(sqlite_lab):
    def failures(**keys):
        count = 0
        for seed in range(3):
            experiment = sqlite_lab.create(parameters=PLANE, seed=seed, **keys)
            told = experiment.run(lambda a, b: None if a > 0.7 else a - (b - 0.4) ** 2, 30)
            count += sum(o["status"] == "failed" for o in told)
            if not keys:
                observed, recommended = (found[0] for found in experiment.best().values())
                assert observed["values"]["y"] > 0.63
                assert recommended["parameters"]["a"] < 0.72
        return count

    assert failures() <= min(36, failures(learn_failures=False) / 2)


def test_random_failures_cost_little(sqlite_lab):
    rng = np.random.default_rng(0)

    def run(a, b):
        return None if rng.random() < 0.1 else -((a - 0.3) ** 2) - (b - 0.6) ** 2

    for seed in range(3):
        experiment = sqlite_lab.create(parameters=PLANE, seed=seed)
        experiment.tell_points([{"a": 0.31, "b": 0.59}], lambda a, b: None)
        experiment.run(run, 25)
        assert experiment.best()["observed"][0]["values"]["y"] > -3e-3


def test_a_goal_is_used_at_once_though_another_is_awaited(sqlite_lab):
    outcomes = goals(y="maximize", purity="maximize")
    experiment = sqlite_lab.create(parameters=PLANE, outcomes=outcomes)
    told = experiment.run(lambda a, b: -((a - 0.3) ** 2) - (b - 0.6) ** 2, 16)
    assert experiment.best()["observed"][0]["values"]["y"] > -2e-3
    for observation in told[:6]:
        experiment.tell(observation, purity=observation["parameters"]["a"])
    assert experiment.tell(told[7], purity=None)["status"] == "measured"
    assert set(experiment.ask_one()["predicted"]) == {"y", "purity"}


def test_the_rest_is_optimised_for_todays_humidity(sqlite_lab):
    def run(humidity, x):
        return humidity / 50 - (x - humidity / 100) ** 2 * 5

    experiment = sqlite_lab.create(parameters=[real("humidity", 0, 100), real("x")])
    experiment.run(run, 4, fixed={"humidity": 90})
    for _ in range(12):
        point = experiment.ask_one(fixed={"humidity": 40})
        assert point["parameters"]["humidity"] == 40
        values = {"y": run(43, point["parameters"]["x"])}
        experiment.post(
            "tell", {"id": point["id"], "parameters": {"humidity": 43}, "values": values}
        )
    (recommended,) = experiment.best(fixed="humidity:40")["recommended"]
    assert recommended["parameters"] == pytest.approx({"humidity": 40, "x": 0.41}, abs=0.05)
    learned = experiment.predict({"humidity": 43, "x": 0.43})["predictions"][0]["y"]
    assert learned["mean"] == pytest.approx(0.86, abs=0.02)


def test_descriptors_carry_what_is_learned_to_untried_categories(sqlite_lab):
    angles = {f"L{i}": 100 + 5 * i for i in range(20)}
    descriptors = {name: [angle, 7] for name, angle in angles.items()}
    experiment = sqlite_lab.create(
        parameters=[categorical("ligand", *angles, descriptors=descriptors)]
    )
    tried = [{"ligand": name} for name in list(angles)[::3]]
    experiment.tell_points(tried, lambda ligand: -(((angles[ligand] - 167) / 30) ** 2))
    assert experiment.ask_one()["parameters"]["ligand"] in ("L13", "L14")


def test_repeats_let_a_noisy_favourite_be_measured_again(sqlite_lab):
    rng = np.random.default_rng(0)
    experiment = sqlite_lab.create(parameters=[categorical("c", *"ABCDEF")], repeats=True)
    told = experiment.run(lambda c: (c == "D") + rng.normal(0, 0.3), 30)
    assert max("ABCDEF", key=column(told, "c").tolist().count) == "D"
    assert len(set(column(experiment.ask(6), "c"))) == 6


def test_results_outside_narrowed_bounds_still_inform(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[real("x", 0, 10)])
    experiment.tell_points(
        [{"x": x} for x in (0, 1, 2, 3, 7, 8, 9, 10)], lambda x: -((x - 5.5) ** 2)
    )
    experiment.amend(parameters=[real("x", 3.5, 6.5)])
    assert experiment.ask_one()["parameters"]["x"] == pytest.approx(5.5, abs=0.7)


@pytest.mark.parametrize("acquisition", ["mean", {"name": "custom", "expression": "mean"}])
def test_a_limit_does_not_blind_the_search_where_all_is_worse_than_known(sqlite_lab, acquisition):
    outcomes = goals(y="maximize", z={"max": 100})
    experiment = sqlite_lab.create(parameters=PLANE, outcomes=outcomes)
    grid = [{"a": a, "b": b / 4} for a in (0.5, 0.6, 0.8, 1) for b in range(5)]
    experiment.tell_points(grid, lambda a, b: {"y": 5 * a - (b - 0.3) ** 2, "z": b})
    point = experiment.ask_one(fixed={"a": 0.3}, acquisition=acquisition)
    assert point["parameters"]["b"] == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize("keys", [{"constraints": ["a + b == 1"]}, {}])
def test_results_as_weighed_still_set_the_bar(sqlite_lab, keys):
    parameters = [real("a", step=0.01), real("b", step=0.01)]
    experiment = sqlite_lab.create(parameters=parameters, **keys)
    weighed = [{"a": a / 10 + 0.001, "b": 1 - a / 10 - 0.002} for a in range(10)]
    experiment.tell_points(weighed, lambda a, b: -((a - 0.2) ** 2))
    experiment.ask(fixed={"a": 0.95, "b": 0.05})
    assert experiment.predict({"a": 0.5, "b": 0.5}, acquisition="poi")["scores"][0] < 0.01


@pytest.mark.parametrize("goal", [{}, {"y": 0}])
def test_a_limit_is_sought_while_the_goal_is_awaited_or_flat(sqlite_lab, goal):
    experiment = sqlite_lab.create(parameters=PLANE, outcomes=goals(y="maximize", z={"max": 0.1}))
    told = experiment.run(lambda a, b: {"z": math.hypot(a - 0.8, b - 0.3), **goal}, 20)
    assert sum(o["values"]["z"] <= 0.1 for o in told) >= 4


def test_failures_are_avoided_while_the_goal_is_flat(sqlite_lab):
    experiment = sqlite_lab.create(parameters=PLANE)
    told = experiment.run(lambda a, b: None if a > 0.3 else 0, 30)
    assert sum(o["status"] == "failed" for o in told[15:]) <= 4
    assert np.ptp(column(told[15:], "b")) > 0.6


def test_results_beyond_a_new_rule_do_not_set_the_bar(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[real("nm", 1000, 1002)])
    experiment.tell_points([{"nm": 1000 + nm} for nm in (0, 0.3, 0.6, 1.5, 2)], lambda nm: nm)
    experiment.amend(constraints=["nm <= 1001"])
    # Against the results beyond the rule, it would have next to no chance.
    assert experiment.predict({"nm": 1001}, acquisition="poi")["scores"][0] > 0.8


@pytest.mark.parametrize("fixed", [{}, {"x": 0.9}])
def test_rules_and_objectives_cope_with_results_in_a_retired_category(sqlite_lab, fixed):
    experiment = sqlite_lab.create(
        parameters=[real("x"), categorical("solvent", *"STU")],
        outcomes=[{"name": "y"}],
        objective="y - (solvent == 'S')",
        constraints=["solvent != 'T' or x <= 0.5"],
    )
    experiment.run(lambda x, solvent: x, 1, count=6)
    experiment.amend(parameters=[real("x"), categorical("solvent", *"ST")])
    assert experiment.ask_one(fixed=fixed)["parameters"]["solvent"] in "ST"
