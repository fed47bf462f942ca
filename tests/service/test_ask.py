"""Asking: resuming, expiry, budgets and replicates."""

import pytest

from tests.support.lab import real


def ids(observations):
    return [observation["id"] for observation in observations]


def test_a_named_client_gets_its_points_back_and_topped_up(lab):
    experiment = lab.create()
    mine = experiment.ask(2, client="a")
    assert experiment.ask(1, client="a") == mine[:1]
    reply = experiment.post("ask", {"count": 3, "client": "a"})
    assert (reply["observations"][:2], reply["resumed"]) == (mine, 2)
    for fresh in ({"client": "b"}, {"client": "a", "resume": False}, {}, {}):
        assert experiment.post("ask", fresh)["resumed"] == 0
    assert experiment.get()["counts"]["approximated"] == 7


def test_only_points_that_still_fit_are_resumed(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[real("x"), real("humidity", 0, 100)])
    damp = experiment.ask_one(client="a", fixed={"humidity": 80})
    dry = experiment.ask_one(client="a", fixed={"humidity": 20})
    assert dry["parameters"]["humidity"] == 20
    assert experiment.ask_one(client="a") == damp
    experiment.amend(parameters=[real("x"), real("humidity", 0, 50)])
    assert experiment.ask_one(client="a") == dry


def test_a_topped_up_batch_shares_the_values_of_what_it_resumes(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[real("x"), real("oven")])
    first, _ = experiment.ask(2, client="a")
    reply = experiment.post("ask", {"count": 3, "client": "a", "shared": "oven"})
    assert reply["resumed"] == 1
    ovens = [o["parameters"]["oven"] for o in reply["observations"]]
    assert ovens == [first["parameters"]["oven"]] * 3


def test_replicates_have_their_own_ids_and_resume_as_one_point(sqlite_lab):
    experiment = sqlite_lab.create()
    rows = experiment.ask(2, replicates=3, client="a")
    xs = [row["parameters"]["x"] for row in rows]
    assert xs == [xs[0]] * 3 + [xs[3]] * 3
    assert (len(set(ids(rows))), len(set(xs))) == (6, 2)
    experiment.tell(rows[0], y=1)
    assert experiment.ask(2, replicates=3, client="a") == rows[1:]


def test_the_budget_counts_measured_failed_and_pending_points(lab):
    experiment = lab.create(budget=4)
    measured, failed, cancelled = experiment.ask(3)
    experiment.tell(measured, y=1)
    experiment.tell(failed, y=None)
    experiment.post("tell", {"id": cancelled["id"], "status": "cancelled"})
    last = experiment.post("ask", {"count": 5, "client": "a"})
    assert len(last["observations"]) == 2
    assert "budget" in last["warnings"][0]
    assert experiment.refused("ask").code == "budget_reached"
    assert experiment.ask(5, client="a") == last["observations"]
    assert experiment.tell_points([{"x": 0}], lambda x: 1)[0]["status"] == "measured"
    experiment.amend(budget=None)
    assert len(experiment.ask(2)) == 2


@pytest.mark.parametrize("state", ["paused", "archived"])
def test_a_stopped_experiment_gives_no_new_points_but_takes_results(sqlite_lab, state):
    experiment = sqlite_lab.create()
    point = experiment.ask_one(client="a")
    experiment.amend(**{state: True})
    assert experiment.refused("ask").code == state
    assert experiment.ask_one(client="a") == point
    assert experiment.tell(point, y=1)["status"] == "measured"
    experiment.amend(**{state: False})
    assert experiment.ask_one(client="a")["id"] > point["id"]


def test_an_expired_point_is_freed_and_a_late_result_is_taken(lab, advance_clock):
    experiment = lab.create(pending_timeout=600, budget=1)
    late = experiment.ask_one(client="a")
    advance_clock(seconds=601)
    assert ids(experiment.observations(status="expired")) == [late["id"]]
    assert experiment.history()[-1]["action"] == "expire"
    later = experiment.ask_one(client="a")
    assert later["id"] != late["id"]
    advance_clock(seconds=601)
    for point in (late, later):
        reply = experiment.post("tell", {"id": point["id"], "values": {"y": 1}})
        assert reply["observations"][0]["status"] == "measured"
        assert "expired" in reply["warnings"][0]


def test_resuming_restarts_the_timeout(lab, advance_clock):
    experiment = lab.create(pending_timeout=600)
    point = experiment.ask_one(client="a")
    for _ in range(3):
        advance_clock(seconds=400)
        assert experiment.ask_one(client="a") == point


@pytest.mark.parametrize(
    ("body", "pointer"),
    [
        ({"count": 0}, "/count"),
        ({"count": 1537}, "/count"),
        ({"count": 800, "replicates": 2}, "/replicates"),
        ({"cuont": 2}, "/cuont"),
        ({"fixed": {"z": 1}}, "/fixed/z"),
        ({"fixed": {"x": "hot"}}, "/fixed/x"),
        ({"shared": ["z"]}, "/shared/0"),
        ({"acquisition": "eii"}, "/acquisition"),
    ],
)
def test_a_bad_ask_is_pointed_at(sqlite_lab, body, pointer):
    experiment = sqlite_lab.create()
    refusal = experiment.refused("ask", body)
    assert (refusal.status, refusal.pointer) == (422, pointer)
    assert experiment.observations() == []


def test_a_fixed_value_of_nan_is_not_dropped_in_silence(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[real("x"), real("humidity", 0, 100)])
    reply = experiment.post("ask", {"fixed": {"x": "", "humidity": float("nan")}})
    assert reply["warnings"] == ["'humidity' is not held fixed, as its value is NaN."]
