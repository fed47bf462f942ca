"""Changing one's mind in the middle of a campaign."""

import pytest

from asktell.store import observations
from tests.support.lab import categorical, definition, integer, real


def test_asks_obey_new_bounds_at_once_and_old_points_can_be_told(lab):
    experiment = lab.create()
    experiment.run(lambda x: x, rounds=1, count=6)
    old = experiment.ask_one(fixed={"x": 0.95})
    experiment.amend("too hot", parameters=[real("x", 0, 0.5)])
    narrowed = experiment.ask(3)
    assert all(o["parameters"]["x"] <= 0.5 and o["predicted"] for o in narrowed)
    assert experiment.tell(old, y=0.95)["status"] == "measured"
    change = next(c for c in experiment.history() if c["action"] == "amend")
    assert (change["key"], change["reason"]) == ("ASKTELL_API_KEY", "too hot")
    assert [change[side]["parameters"][0]["high"] for side in ("before", "after")] == [1, 0.5]
    experiment.amend(parameters=[real("x", 0, 2)])
    assert experiment.ask_one()["parameters"]["x"] > 1


def test_a_dropped_category_is_retired_and_its_results_still_count(lab):
    descriptors = {"THF": [1], "DMF": [2]}
    experiment = lab.create(
        parameters=[real("x"), categorical("s", "THF", "DMF", descriptors=descriptors)],
        constraints=["s != 'THF' or x <= 0.9"],
    )
    points = [{"x": x, "s": s} for x in (0.1, 0.5) for s in ("THF", "DMF", "water")]
    experiment.tell_points(points, lambda x, s: x)
    assert experiment.get("report")["models"]["y"]["count"] == 4

    solvents = categorical("s", "DMF", "Water", descriptors={"DMF": [2], "Water": [3]})
    amended = experiment.amend(parameters=[real("x"), solvents])["parameters"][1]
    assert (amended["retired"], amended["descriptors"]["THF"]) == (["THF"], [1])
    assert experiment.get("report")["models"]["y"]["count"] == 6
    assert "THF" not in {o["parameters"]["s"] for o in experiment.ask(4)}
    back = experiment.amend(parameters=[real("x"), categorical("s", "THF")])["parameters"][1]
    assert back["retired"] == ["DMF", "Water"]


def test_a_new_parameter_is_backfilled(lab):
    experiment = lab.create()
    experiment.run(lambda x: x, rounds=1, count=6)
    pending = experiment.ask_one(client="a")
    body = {"parameters": [real("x"), real("stir", 0, 900)], "reason": "it matters"}
    refusal = experiment.refused("amend", body)
    assert (refusal.code, refusal.pointer) == ("orphaned_data", "/backfill/stir")
    experiment.amend(**body, backfill={"stir": 300})
    assert {o["parameters"]["stir"] for o in experiment.observations()} == {300}
    assert experiment.history()[-1]["after"]["backfill"] == {"stir": 300}
    assert experiment.ask_one(client="a")["suggested"] == pending["suggested"] | {"stir": 300}
    assert experiment.ask_one()["predicted"]


def test_goals_change_and_outcomes_are_added(sqlite_lab):
    experiment = sqlite_lab.create(outcomes=[{"name": "y", "goal": "learn"}])
    rows = experiment.tell_points([{"x": i / 5} for i in range(6)], lambda x: x)
    experiment.amend(outcomes=[{"name": "cost"}, {"name": "y", "goal": "minimise"}])
    assert experiment.tell(rows[0], cost=3)["values"] == {"y": 0, "cost": 3}
    assert experiment.best()["observed"][0]["id"] == rows[0]["id"]


def test_null_resets_a_key_and_labview_s_empty_text_does_not(sqlite_lab):
    experiment = sqlite_lab.create(budget=5, constraints=["x <= 0.5"], acquisition="ucb", seed=8)
    amended = experiment.amend(budget="", constraints=[], acquisition=None, seed=None)
    assert (amended["budget"], amended["constraints"], amended["seed"]) == (5, [], 8)
    assert amended["acquisition"]["name"] == "auto"


@pytest.mark.parametrize(
    ("change", "code", "pointer"),
    [
        ({"parameters": [real("x")]}, "orphaned_data", "/parameters"),
        (
            {"parameters": [real("x", 0.1, 1, scale="log"), real("z")]},
            "orphaned_data",
            "/parameters/0",
        ),
        ({"parameters": [real("x"), categorical("z", "a")]}, "orphaned_data", "/parameters/1"),
        ({"outcomes": [{"name": "w", "goal": "maximize"}]}, "orphaned_data", "/outcomes"),
        ({"constraints": ["x + z >= 3"]}, "invalid_request", "/constraints"),
        ({"parameters": [real("x", 1, 0), real("z")]}, "invalid_request", "/parameters/0/low"),
        ({"parameters": None}, "invalid_request", "/parameters"),
        ({"budget": 3, "backfill": {"x": 1}}, "invalid_request", "/backfill/x"),
        ({"name": "other"}, "invalid_request", "/name"),
        ({"budgte": 3}, "invalid_request", "/budgte"),
        ({}, "invalid_request", ""),
    ],
)
def test_a_harmful_amendment_changes_nothing(sqlite_lab, change, code, pointer):
    experiment = sqlite_lab.create(parameters=[real("x"), real("z")])
    experiment.tell_points([{"x": 0, "z": 0}], lambda x, z: 1)
    before = experiment.get(), experiment.history()
    refusal = experiment.refused("amend", {**change, "reason": "test"})
    assert (refusal.status, refusal.code, refusal.pointer) == (422, code, pointer)
    assert (experiment.get(), experiment.history()) == before


def test_a_retired_category_is_brought_back_in_the_definition_as_read(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[categorical("s", "THF", "DMF")])
    (read,) = experiment.amend(parameters=[categorical("s", "DMF")])["parameters"]
    (back,) = experiment.amend(parameters=[read | {"values": ["DMF", "THF"]}])["parameters"]
    assert (back["values"], back["retired"]) == (["DMF", "THF"], [])


def test_a_rig_may_start_with_the_definition_as_it_was_amended(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[categorical("s", *"abc")])
    parameters = [categorical("s", *"bcdef")]
    experiment.amend(parameters=parameters)
    body = definition(name=experiment.name, parameters=parameters)
    assert sqlite_lab.post("/v1/experiments", body).status_code == 200
    assert sqlite_lab.post("/v1/experiments", body | {"initial": {"count": 9}}).status_code == 409


def test_earlier_points_take_a_category_s_new_spelling(lab):
    experiment = lab.create(parameters=[categorical("s", "thf", "dmf"), integer("rig", 1, 3)])
    point = experiment.ask_one(client="a", fixed={"s": "thf", "rig": 2})
    experiment.amend(parameters=[categorical("s", "THF", "DMF"), categorical("rig", *"123")])
    resumed = experiment.ask_one(client="a")
    assert resumed["parameters"] == resumed["suggested"] == {"s": "THF", "rig": "2"}
    body = {"parameters": resumed["parameters"], "values": {"y": 1}, "client": "a"}
    assert experiment.post("tell", body)["observations"][0]["id"] == point["id"]


def test_a_backfill_may_be_resent_but_another_is_refused(sqlite_lab):
    experiment = sqlite_lab.create()
    experiment.ask()
    body = {"parameters": [real("x"), real("z")], "backfill": {"z": 0.5}, "reason": "test"}
    assert experiment.post("amend", body) == experiment.post("amend", body)
    assert experiment.refused("amend", body | {"backfill": {"z": 0.7}}).pointer == "/backfill/z"


def test_a_resent_backfill_is_recognised_after_the_first_rows_were_corrected(lab, monkeypatch):
    monkeypatch.setattr(observations, "ROWS_PER_STEP", 2)
    experiment = lab.create()
    rows = experiment.tell_points([{"x": i / 4} for i in range(4)], lambda x: x)
    body = {"parameters": [real("x"), real("z")], "backfill": {"z": 0.5}, "reason": "test"}
    amended = experiment.post("amend", body)
    for row in rows[:3]:
        correction = {"parameters": {"z": 0.1}, "reason": "test"}
        experiment.post(f"observations/{row['id']}/correct", correction)
    assert experiment.post("amend", body) == amended


def test_moving_a_bound_reads_no_observations_under_the_lock(sqlite_lab, monkeypatch):
    experiment = sqlite_lab.create(parameters=[real("x"), categorical("s", "a", "b")])
    experiment.tell_points([{"x": 0.9, "s": "b"}], lambda x, s: x)
    monkeypatch.delattr(observations, "page")
    amended = experiment.amend(parameters=[real("x", 0, 0.5), categorical("s", "a")])
    assert (amended["parameters"][0]["high"], amended["parameters"][1]["retired"]) == (0.5, ["b"])


def test_after_narrowing_the_best_measured_stays_and_the_recommendation_moves(sqlite_lab):
    experiment = sqlite_lab.create()
    experiment.tell_points([{"x": i / 5} for i in range(6)], lambda x: x)
    experiment.amend(parameters=[real("x", 0, 0.5)])
    best = experiment.best()
    assert [best[kind][0]["parameters"]["x"] for kind in ("observed", "recommended")] == [1, 0.5]
