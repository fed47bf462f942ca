"""The report's advice on problems whose truth is known, each on several seeds."""

import math

import numpy as np
import pytest

from tests.support.lab import categorical, real

SEEDS = pytest.mark.parametrize("seed", range(3))
PLANE = [real("a"), real("b")]


def codes(report):
    return {advice["code"] for advice in report["advice"]}


def scattered(seed, count, names="ab"):
    rows = np.random.default_rng(seed).random((count, len(names))).tolist()
    return [dict(zip(names, row, strict=True)) for row in rows]


def noisy(function, std, seed):
    rng = np.random.default_rng(seed + 100)
    return lambda **point: function(**point) + std * rng.standard_normal()


def hill(a, b, **_):
    return 96 - 90 * (a - 0.4) ** 2 - 60 * (b - 0.6) ** 2


@SEEDS
def test_a_solved_problem(sqlite_lab, seed):
    experiment = sqlite_lab.create(parameters=PLANE, seed=seed)
    experiment.tell_points(scattered(seed, 40), noisy(hill, 0.1, seed))
    experiment.run(noisy(hill, 0.1, seed), 4, count=3)
    report = experiment.get("report")
    assert report["verdict"]["code"] == "little_to_gain"
    assert codes(report) == {"model_good", "noise_low", "parameters_matter"}


@SEEDS
def test_an_unsolved_problem(sqlite_lab, seed):
    """The model is excellent where the results are, and they are all far from the peak."""
    experiment = sqlite_lab.create(parameters=[real("a", 0, 3), real("b", 0, 3)], seed=seed)
    experiment.tell_points(scattered(seed, 30), lambda a, b: -((a - 2) ** 2) - (b - 2) ** 2)
    report = experiment.get("report")
    assert "model_good" in codes(report)
    assert report["verdict"]["code"] == "room_to_gain" and report["headroom"] > 0.1


def test_pure_noise(sqlite_lab):
    reports = []
    for seed in range(6):
        experiment = sqlite_lab.create(parameters=[*PLANE, real("c")], seed=seed)
        experiment.tell_points(scattered(seed, 40, "abc"), noisy(lambda **_: 50, 5, seed))
        experiment.run(noisy(lambda **_: 50, 5, seed + 10), 2, count=4)
        reports.append(experiment.get("report"))
    assert not any(r["verdict"]["code"] == "little_to_gain" or r["suspects"] for r in reports)
    # Now and then, chance makes a pattern.
    assert sum(codes(report) == {"model_poor"} for report in reports) >= 5
    assert sum(report["verdict"]["code"] == "cannot_tell" for report in reports) >= 5


@SEEDS
@pytest.mark.parametrize(("std", "code"), [(1, "noise_low"), (8, "noise_high")])
def test_the_noise_is_measured(sqlite_lab, seed, std, code):
    experiment = sqlite_lab.create(parameters=PLANE)
    experiment.tell_points(scattered(seed, 150), noisy(hill, std, seed))
    report = experiment.get("report")
    assert report["models"]["y"]["noise"]["std"] == pytest.approx(std, rel=0.3)
    assert code in codes(report) and not report["suspects"]


@SEEDS
@pytest.mark.parametrize("goal", ["maximize", "minimize", "learn"])
@pytest.mark.parametrize("typo", [950, 9.5, -95])
def test_a_typo_is_flagged_and_kept_until_it_is_corrected(sqlite_lab, seed, goal, typo):
    experiment = sqlite_lab.create(parameters=PLANE, outcomes=[{"name": "y", "goal": goal}])
    experiment.tell_points(scattered(seed, 30), noisy(hill, 1, seed))
    (row,) = experiment.tell_points([{"a": 0.5, "b": 0.6}], lambda **_: typo)
    report = experiment.get("report")
    (suspect,) = report["suspects"]
    assert (suspect["id"], suspect["measured"], suspect["likely"]) == (row["id"], typo, 95)
    assert (report["verdict"]["code"], report["verdict"]["ids"]) == ("check_results", [row["id"]])
    assert report["models"]["y"]["count"] == 31

    experiment.correct(row, values={"y": 95})
    assert experiment.get("report")["suspects"] == []


@SEEDS
@pytest.mark.parametrize("value", [950, 400, 9.5])
def test_a_replicate_that_agrees_clears_a_suspect(sqlite_lab, seed, value):
    experiment = sqlite_lab.create(parameters=PLANE)
    experiment.tell_points(scattered(seed, 30), noisy(hill, 1, seed))
    (row,) = experiment.tell_points([{"a": 0.5, "b": 0.6}], lambda **_: value)
    assert [suspect["id"] for suspect in experiment.get("report")["suspects"]] == [row["id"]]
    experiment.post("tell", {"id": row["id"], "replicate": True, "values": {"y": value + 1}})
    assert experiment.get("report")["suspects"] == []


@SEEDS
def test_typos_do_not_hide_each_other(sqlite_lab, seed):
    experiment = sqlite_lab.create(parameters=PLANE)
    rows = experiment.tell_points(scattered(seed, 80), noisy(hill, 1, seed))[:3]
    for row in rows:
        experiment.correct(row, values={"y": 10 * row["values"]["y"]})
    assert {s["id"] for s in experiment.get("report")["suspects"]} == {row["id"] for row in rows}


@SEEDS
@pytest.mark.parametrize(
    "truth",
    [lambda a, b: math.exp(9 * a + 3 * b), lambda a, b: (80 if a > 0.6 else 8) + 5 * b],
    ids=["long tail", "cliff"],
)
def test_true_extremes_raise_no_alarm(sqlite_lab, seed, truth):
    experiment = sqlite_lab.create(parameters=PLANE, outcomes=[{"name": "y", "goal": "minimize"}])
    experiment.tell_points(scattered(seed, 50), truth)
    assert experiment.get("report")["suspects"] == []


@SEEDS
def test_only_the_bound_that_holds_the_optimum_back_is_named(sqlite_lab, seed):
    experiment = sqlite_lab.create(
        parameters=[real("a", 0, 0.25), real("b"), real("idle")], seed=seed
    )
    points = scattered(seed, 40, ["a", "b", "idle"])
    experiment.tell_points([point | {"a": point["a"] / 4} for point in points], hill)
    report = experiment.get("report")
    assert report["bounds"] == [{"outcome": "y", "parameter": "a", "side": "high", "value": 0.25}]
    assert [a["parameter"] for a in report["advice"] if a["code"] == "at_bound"] == ["a"]


@pytest.mark.parametrize(
    "truth",
    [hill, noisy(lambda **_: 0, 1, 1), lambda a, b, idle: hill(a, b) * (10 if idle == 0 else 1)],
    ids=["good model", "poor model", "typo"],
)
def test_messages_use_labels_and_fields_use_names(sqlite_lab, truth):
    parameters = [real("column_a", 0, 0.25, label="Доля"), real("b"), real("idle", label="Фон")]
    outcomes = [{"name": "column_y", "label": "Выход", "goal": "maximize"}]
    experiment = sqlite_lab.create(parameters=parameters, outcomes=outcomes)
    points = [*scattered(0, 40, ["column_a", "b", "idle"]), {"column_a": 0.5, "b": 0.5, "idle": 0}]
    experiment.tell_points(
        [point | {"column_a": point["column_a"] / 4} for point in points],
        lambda column_a, **rest: {"column_y": truth(a=column_a, **rest)},
    )
    report = experiment.get("report")
    assert report["advice"]
    for advice in report["advice"]:
        assert "Выход" in advice["message"] and advice["outcome"] == "column_y"
    for advice in (report["verdict"], *report["advice"]):
        assert "column_" not in advice["message"] and "idle" not in advice["message"]


def test_importances_match_the_known_shares_of_variance(sqlite_lab):
    """Variances in twelfths: a 4, the category 3, and 3 from a product that b and c share."""
    parameters = [*PLANE, real("c"), real("idle"), categorical("kind", "u", "v")]
    experiment = sqlite_lab.create(parameters=parameters)
    points = scattered(0, 200, ["a", "b", "c", "idle"])
    experiment.tell_points(
        [point | {"kind": "uv"[i % 2]} for i, point in enumerate(points)],
        lambda a, b, c, idle, kind: 2 * a + 6 * (b - 0.5) * (c - 0.5) + (kind == "u"),
    )
    report = experiment.get("report")
    expected = {"a": 0.4, "b": 0.15, "c": 0.15, "idle": 0, "kind": 0.3}
    assert report["models"]["y"]["importances"] == pytest.approx(expected, abs=0.04)
    assert "parameters_idle" in codes(report)


@pytest.mark.parametrize("narrowed_by", ["constraints", "candidates"])
def test_importances_count_only_the_points_on_offer(sqlite_lab, narrowed_by):
    """Over the whole square, a would have 90% of the variance."""
    pool = [point | {"a": point["a"] / 20} for point in scattered(1, 300)]
    narrowing = {"constraints": ["a <= 0.05"], "candidates": pool}
    experiment = sqlite_lab.create(parameters=PLANE, **{narrowed_by: narrowing[narrowed_by]})
    experiment.tell_points(scattered(0, 30), lambda a, b: 3 * a + b)
    shares = experiment.get("report")["models"]["y"]["importances"]
    assert shares == pytest.approx({"a": 0.02, "b": 0.98}, abs=0.03)


def test_a_mixture_shares_the_credit_and_presses_a_bound(sqlite_lab):
    """With y = a, b and c each explain a quarter of the variance alone, and all of it together."""
    parameters = [real("a"), real("b"), real("c")]
    experiment = sqlite_lab.create(parameters=parameters, constraints=["a + b + c == 1"])
    experiment.run(lambda a, b, c: a, 2, count=10)
    report = experiment.get("report")
    expected = {"a": 7 / 12, "b": 5 / 24, "c": 5 / 24}
    assert report["models"]["y"]["importances"] == pytest.approx(expected, abs=0.05)
    assert ("a", "high") in [(bound["parameter"], bound["side"]) for bound in report["bounds"]]


def test_learning_ends_when_the_response_is_known_everywhere(sqlite_lab):
    experiment = sqlite_lab.create(parameters=PLANE, outcomes=[{"name": "y", "goal": "learn"}])
    corner = [{name: value / 3 for name, value in p.items()} for p in scattered(0, 25)]
    verdicts = []
    for points in (corner, scattered(1, 100)):
        experiment.tell_points(points, lambda a, b: math.sin(9 * a) * math.cos(5 * b))
        verdicts.append(experiment.get("report")["verdict"]["code"])
    assert verdicts == ["room_to_gain", "little_to_gain"]
