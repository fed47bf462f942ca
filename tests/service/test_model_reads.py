"""The shape of predict, best, evaluate and report. Their quality is tested with the engine."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from asktell.engine import beliefs
from asktell.engine.models.gp import fit_gp
from tests.support.lab import categorical, problem, real


@pytest.fixture(scope="module")
def line(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[real("x"), categorical("rig", "5", "B")])
    points = [{"x": i / 7, "rig": rig} for i in range(8) for rig in ("5", "B")]
    experiment.tell_points(points, lambda x, rig: x + (rig == "B"))
    return experiment


def test_before_any_data(lab):
    experiment = lab.create()
    experiment.ask_one()
    assert experiment.best() == {"observed": [], "recommended": []}
    assert experiment.get("report").items() >= {"models": {}, "convergence": []}.items()
    assert experiment.refused("predict", {"points": [{"x": 0}]}).code == "not_enough_data"


def test_predictions_have_scores_only_on_request(line):
    point = {"x": 0.5, "rig": "B"}
    plain = line.predict(point)
    belief = plain["predictions"][0]["y"]
    assert belief.keys() == {"mean", "std", "low", "high", "noise"}
    assert belief["mean"] == pytest.approx(1.5, abs=0.05)
    assert plain["scores"] == []
    assert len(line.predict(point, point, acquisition="UCB")["scores"]) == 2
    unknown = {"points": [point, {"x": 0, "rig": "C"}]}
    assert line.refused("predict", unknown).pointer == "/points/1/rig"
    assert line.refused("predict", {"points": {"x": 0}}).pointer.endswith("/rig")


@pytest.mark.parametrize("fixed", ["rig:5,x:0.25", '{"rig": 5, "x": 0.25}'])
def test_best_with_fixed_values(line, fixed):
    assert line.best(fixed=fixed)["recommended"][0]["parameters"] == {"x": 0.25, "rig": "5"}
    assert line.best(fixed="rig:B")["recommended"][0]["parameters"]["rig"] == "B"


@pytest.mark.parametrize(
    "fixed", ["x", "x:", "x:hot", "z:1", "{", "x:inf", "x:0,x:1", '{"x": 0, "x": 1}']
)
def test_best_refuses_a_bad_fixed(line, fixed):
    assert problem(line.lab.http.get(f"{line.path}/best", params={"fixed": fixed})).status == 422


def test_best_warns_of_a_result_that_the_space_no_longer_holds(sqlite_lab):
    experiment = sqlite_lab.create()
    rows = experiment.tell_points([{"x": i / 5} for i in range(6)], lambda x: x)
    assert "warnings" not in experiment.best()
    experiment.amend(parameters=[real("x", 0, 0.5)])
    best = experiment.best()
    assert best["observed"] == rows[-1:]
    assert best["recommended"][0]["parameters"] == {"x": 0.5}
    (warning,) = best["warnings"]
    assert f"Observation {rows[-1]['id']} " in warning and "outside the bounds 0 to 0.5" in warning


@pytest.mark.parametrize("call", ["best", "report"])
def test_a_read_is_worked_out_once_until_any_process_has_news(
    start_server, database_url, monkeypatch, call
):
    here = start_server(database_url).lab.create()
    there = start_server(database_url).lab.experiment(here.name)
    here.tell_points([{"x": i / 10} for i in range(6)], lambda x: x)
    fits = []
    monkeypatch.setattr(beliefs, "fit_gp", lambda *inputs: fits.append(1) or fit_gp(*inputs))

    with ThreadPoolExecutor(4) as viewers:
        first, *others = viewers.map(here.get, [call] * 4)
    assert (others, len(fits)) == ([first] * 3, 1)
    there.tell_points([{"x": 0.8}], lambda x: x)
    assert here.get(call) == there.get(call) != first


def test_a_test_set_is_scored_and_not_stored(line):
    before = line.observations()
    rows = [{"parameters": {"x": x, "rig": "5"}, "values": {"y": x + 1}} for x in (0.2, 0.6)]
    metrics = line.post("evaluate", {"observations": rows})["metrics"]["y"]
    assert metrics.keys() == {"mse", "mae", "max_error", "r2"}
    assert metrics["mae"] == pytest.approx(1, abs=0.05)
    assert line.observations() == before


def test_the_report_has_convergence_ask_by_ask(lab):
    experiment = lab.create(acquisition="ei", initial={"count": 4})
    experiment.run(lambda x: -((x - 0.3) ** 2), rounds=7)
    report = experiment.get("report")
    assert [(c["measured"], c["acquisition"]) for c in report["convergence"]] == [
        (n, "ei") for n in (4, 5, 6)
    ]
    assert report["models"]["y"]["metrics"].keys() >= {"mse", "mae", "max_error", "r2", "coverage"}
    assert report["models"]["y"]["hyperparameters"]


def test_acquisitions_are_listed_with_their_settings(sqlite_lab):
    listed = sqlite_lab.http.get("/v1/acquisitions").json()["acquisitions"]
    assert {each["name"]: each for each in listed}["ucb"]["settings"]["kappa"] == 2
