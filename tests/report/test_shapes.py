"""The report has its shape for every goal, model and space, however little or odd the data."""

import json

import pytest
from pydantic import TypeAdapter

from asktell.campaign.report import Report
from tests.support.lab import categorical, integer, real

PLANE = [real("a"), real("b")]
LIMITED = {"name": "w", "max": 0.9}


def goal(name, kind, **more):
    return {"name": name, "goal": kind, **more}


KINDS = {
    "target": {"outcomes": [goal("y", "target", target=1)]},
    "learn two": {"outcomes": [goal("y", "learn"), goal("w", "learn")]},
    "two goals": {"outcomes": [goal("y", "maximize"), goal("w", "minimize")]},
    "limit": {"outcomes": [goal("y", "maximize"), LIMITED]},
    "objective": {"outcomes": [{"name": "y"}, {"name": "w"}], "objective": "log(y) - w * a"},
    "forest": {"model": {"name": "random_forest", "trees": 20}},
    "linear": {"model": "linear"},
    "svr, learning": {"model": "svr", "outcomes": [goal("y", "learn")]},
    "pool": {"candidates": [{"a": i / 40, "b": i * 7 % 40 / 40} for i in range(40)]},
    "grid": {"parameters": [integer("a", 0, 5), integer("b", 0, 5)]},
    "curved rule": {"constraints": ["a * a + b * b <= 0.8"]},
    "pinned and log": {"parameters": [real("a", 1, 1), real("b", 0.01, 10, scale="log")]},
    "many categories": {"parameters": [*PLANE, categorical("c", *map(str, range(60)))]},
}


def checked(experiment):
    report = experiment.get("report")
    assert "null" not in json.dumps(report)
    assert " nan" not in json.dumps([report["verdict"], report["advice"]])
    TypeAdapter(Report).validate_python(report)
    return report


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_experiment(sqlite_lab, kind):
    experiment = sqlite_lab.create(**{"parameters": PLANE} | KINDS[kind])
    outcomes = [outcome["name"] for outcome in experiment.get()["outcomes"]]

    def measure(a, b, **_):
        return {name: {"y": 1 + a + b * b, "w": a}[name] for name in outcomes}

    assert checked(experiment)["verdict"]["code"] == "no_results"
    experiment.run(measure, 1)
    assert checked(experiment)["verdict"]["code"] == "too_early"
    experiment.run(measure, 1, count=15)
    experiment.run(lambda **_: None, 1)
    experiment.ask()
    models = checked(experiment)["models"]
    assert list(models) == outcomes
    for model in models.values():
        assert len(model["left_out"]) == 16 and model["grade"] != "unknown"
        assert sum(model["importances"].values()) == pytest.approx(1)


@pytest.mark.parametrize(
    "values",
    [[5] * 12, [0] * 11 + [1], [1e100, -1e100, *range(10)], [k * 1e-300 for k in range(12)]],
    ids=["equal", "all but one", "huge", "tiny"],
)
def test_odd_results_never_advise_stopping(sqlite_lab, values):
    experiment, told = sqlite_lab.create(), iter(values * 2)
    experiment.tell_points([{"x": i * 7 % 24 / 24} for i in range(24)], lambda x: next(told))
    assert checked(experiment)["verdict"]["code"] != "little_to_gain"


def test_progress_counts_only_results_that_meet_the_limits(sqlite_lab):
    experiment = sqlite_lab.create(outcomes=[goal("y", "target", target=10), LIMITED])
    results = iter([(10, 1), (4, 0), (13, 0), (10, 1), (6, 0)])
    rows = experiment.tell_points(
        [{"x": i / 5} for i in range(5)], lambda x: dict(zip("yw", next(results), strict=True))
    )
    steps = checked(experiment)["progress"]["y"]
    assert [(s["id"], s["value"]) for s in steps] == [(r["id"], r["values"]["y"]) for r in rows]
    assert [step.get("best") for step in steps] == [None, 4, 13, 13, 13]


@pytest.mark.parametrize("model", ["gp", "random_forest", "linear"])
def test_a_left_out_prediction_has_not_seen_its_result(sqlite_lab, model):
    experiment = sqlite_lab.create(model=model)
    experiment.tell_points([{"x": i / 29} for i in range(30)], lambda x: 10 * x)
    (row,) = experiment.tell_points([{"x": 0.5}], lambda x: 50)
    report = checked(experiment)
    assert report["models"]["y"]["left_out"][-1] == {
        "id": row["id"],
        "measured": 50,
        "predicted": pytest.approx(5, abs=2),
    }
    assert [suspect["id"] for suspect in report["suspects"]] == [row["id"]]


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ({"parameters": [integer("x", 0, 11)]}, "space_exhausted"),
        ({"outcomes": [goal("y", "maximize", min=5_000)]}, "limits_unmet"),
        ({"model": "linear"}, "cannot_tell"),
    ],
)
def test_other_verdicts(sqlite_lab, keys, code):
    experiment = sqlite_lab.create(**keys)
    experiment.run(lambda x: x, 1, count=12)
    assert checked(experiment)["verdict"]["code"] == code
