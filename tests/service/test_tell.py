"""Telling: no result is lost, doubled or turned away."""

import math

import pytest

from tests.support.lab import categorical, real

TWO_OUTCOMES = [{"name": "y", "goal": "maximize"}, {"name": "purity"}]


def test_what_was_really_run_is_kept_beside_what_was_asked(lab):
    experiment = lab.create(parameters=[real("x"), real("z")])
    point = experiment.ask_one()
    extras = {"std": {"y": 0.5}, "note": "<b>=1+1 é", "client": "hplc"}
    metadata = {"z": None, "a": [1, 2.5, 10**30], "nul": "\0"}
    body = {"id": point["id"], "parameters": {"z": 0.75}, "values": {"y": 3}, "metadata": metadata}
    (told,) = experiment.post("tell", body | extras)["observations"]
    assert told == experiment.get(f"observations/{point['id']}")
    assert told["parameters"] == point["parameters"] | {"z": 0.75}
    assert told["suggested"] == point["parameters"]
    assert told.items() >= extras.items()
    assert list(told["metadata"].items()) == list(metadata.items())


def test_a_batch_is_all_or_nothing(lab):
    experiment = lab.create()
    first, second = experiment.ask(2)
    before = experiment.observations(), experiment.history()
    good = [{"id": first["id"], "values": {"y": 1}}, {"parameters": {"x": 0}, "values": {"y": 1}}]
    for bad, status, pointer in (
        ({"id": second["id"], "values": {"yy": 1}}, 422, "/observations/2/values/yy"),
        ({"id": first["id"], "values": {"y": 2}}, 409, "/observations/2/values/y"),
        ({"id": 2**40, "values": {"y": 2}}, 404, "/observations/2/id"),
    ):
        refusal = experiment.refused("tell", {"observations": [*good, bad]})
        assert (refusal.status, refusal.pointer) == (status, pointer)
    assert (experiment.observations(), experiment.history()) == before


def test_a_resend_is_harmless_and_a_different_value_is_refused(lab):
    experiment = lab.create()
    point = experiment.ask_one()
    body = {"id": point["id"], "values": {"y": 950}, "note": "cloudy"}
    assert experiment.post("tell", body) == experiment.post("tell", body)
    assert len(experiment.history(observation=point["id"])) == 1
    refusal = experiment.refused("tell", {"id": point["id"], "values": {"y": 95}})
    assert refusal.code == "already_measured"
    assert "/correct" in refusal.detail
    assert "replicate" in refusal.detail


@pytest.mark.parametrize(
    "correction",
    [
        {"values": {"y": 95}},
        {"values": {"purity": None}},
        {"std": {"y": None}},
        {"parameters": {"x": 0.25}},
        {"status": "excluded"},
        {"status": "failed", "parameters": {"x": 0.25}},
    ],
)
def test_a_resend_undoes_no_correction(sqlite_lab, correction):
    experiment = sqlite_lab.create(outcomes=TWO_OUTCOMES)
    point = experiment.ask_one()
    values = {"y": 950, "purity": 1}
    body = {"id": point["id"], "parameters": {"x": 0.75}, "values": values, "std": {"y": 1}}
    experiment.post("tell", body)
    corrected = experiment.correct(point, **correction)
    assert experiment.post("tell", body)["observations"] == [corrected]


def test_outcomes_merge_in_and_a_later_null_harms_nothing(lab):
    experiment = lab.create(outcomes=TWO_OUTCOMES)
    point = experiment.ask_one()
    assert experiment.tell(point, y=60, purity=None)["status"] == "measured"
    assert experiment.best()["observed"][0]["id"] == point["id"]
    assert experiment.tell(point, purity=None)["status"] == "measured"
    assert experiment.tell(point, y=None, purity=99)["values"] == {"y": 60, "purity": 99}
    reply = experiment.post("tell", {"id": point["id"], "status": "failed"})
    assert reply["observations"][0]["status"] == "measured"
    assert "correction" in reply["warnings"][0]


@pytest.mark.parametrize("blank", [None, math.nan, "NaN", "", []])
def test_a_point_told_no_number_fails(sqlite_lab, blank):
    experiment = sqlite_lab.create()
    reply = experiment.post("tell", {"id": experiment.ask_one()["id"], "values": {"y": blank}})
    assert reply["observations"][0]["status"] == "failed"
    assert "failed" in reply["warnings"][0]


@pytest.mark.parametrize(
    ("rest", "pointer"),
    [
        ('"values": {"y": Infinity}', "/values/y"),
        ('"values": {"y": 1e999}', "/values/y"),
        ('"values": {"y": 1' + "0" * 400 + "}", "/values/y"),
        ('"values": {"y": true}', "/values/y"),
        ('"values": {"y": 1}, "std": {"y": -1}', "/std/y"),
        ('"values": {"y": 1}, "parameters": {"x": "hot"}', "/parameters/x"),
        (r'"values": {"y": 1}, "note": "a\u0000"', "/note"),
        (r'"values": {"y": 1}, "note": "\ud800"', "/note"),
        (r'"values": {"y": 1}, "metadata": {"a": "\ud800"}', "/metadata"),
        (r'"values": {"y": 1}, "\ud800": 1', "/?"),
        ('"status": "excluded"', "/status"),
        ('"values": {}', "/values"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_bad_result_is_refused_and_the_loop_goes_on(lab, rest, pointer):
    experiment = lab.create()
    point = experiment.ask_one()
    refusal = experiment.refused("tell", f'{{"id": {point["id"]}, {rest}}}')
    assert (refusal.status, refusal.pointer) == (422, pointer)
    assert experiment.observations() == [point]


def test_a_note_alone_leaves_a_point_pending_and_notes_add_up(sqlite_lab):
    experiment = sqlite_lab.create()
    point = experiment.ask_one()
    reply = experiment.post("tell", {"id": point["id"], "note": "in the oven"})
    assert "still pending" in reply["warnings"][0]
    reply = experiment.post("tell", {"id": point["id"], "values": {"y": 1}, "note": "burnt"})
    assert reply["observations"][0]["note"] == "in the oven\nburnt"


@pytest.mark.parametrize("status", ["failed", "cancelled"])
def test_a_result_for_a_point_that_was_given_up_is_used(sqlite_lab, status):
    experiment = sqlite_lab.create()
    point = experiment.ask_one()
    # A LabVIEW cluster always carries a number.
    body = {"id": point["id"], "status": status, "values": {"y": 0}}
    for _ in range(2):
        (given_up,) = experiment.post("tell", body)["observations"]
        assert given_up["status"] == status
    assert experiment.best()["observed"] == []
    reply = experiment.post("tell", {**given_up, "values": {"y": 4}})
    assert status in reply["warnings"][0]
    assert experiment.best()["observed"][0]["values"] == {"y": 4}


def test_odd_points_are_kept_with_a_warning(lab):
    experiment = lab.create(
        parameters=[real("x", 1, 10, scale="log", step=1), categorical("s", "THF", "DMF")],
        constraints=["x <= 9"],
    )
    for x, solvent, hint in (
        (2.5, "THF", "off the grid"),
        (11, "THF", "outside the bounds"),
        (10, "THF", "x <= 9"),
        (0, "THF", "left out"),
        (2, "water", "left out"),
    ):
        reply = experiment.post("tell", {"parameters": {"x": x, "s": solvent}, "values": {"y": x}})
        assert reply["observations"][0]["parameters"] == {"x": x, "s": solvent}
        assert hint in reply["warnings"][0]
    assert experiment.get("report")["models"]["y"]["count"] == 3
    assert experiment.ask_one()["parameters"]["x"] <= 9


def test_replicates_are_new_rows(lab):
    experiment = lab.create()
    point = experiment.ask_one()
    experiment.tell(point, y=1)
    experiment.post("tell", {"id": point["id"], "replicate": True, "values": {"y": 2}})
    experiment.tell_points([point["parameters"]] * 2, lambda x: 2)
    rows = experiment.observations()
    assert [row["values"]["y"] for row in rows] == [1, 2, 2, 2]
    assert all(row["parameters"] == point["parameters"] for row in rows)


def test_a_whole_ask_reply_may_be_sent_back_filled_in(sqlite_lab):
    experiment = sqlite_lab.create(outcomes=[{"name": "y"}], objective="2*y - x")
    reply = experiment.post("ask", {"count": 2})
    for observation in reply["observations"]:
        observation["values"] = {"y": 3}
    told = experiment.post("tell", reply)
    assert told["warnings"] == []
    for row in told["observations"]:
        assert row["values"] == {"y": 3, "objective": 6 - row["parameters"]["x"]}
    assert experiment.post("tell", told) == told


@pytest.mark.parametrize(
    ("owner", "teller", "told", "completes"),
    [
        ("", "", 0.437, True),
        ("", "a", 0.44, True),
        ("a", "a", 0.43721, True),
        ("a", "b", 0.43721, False),
        ("a", "", 0.43721, False),
        ("", "", 0.4, False),
        ("", "", 0.438, False),
    ],
)
def test_a_result_without_an_id_completes_only_its_own_point(
    sqlite_lab, owner, teller, told, completes
):
    experiment = sqlite_lab.create()
    point = experiment.ask_one(client=owner, fixed={"x": 0.43721})
    body = {"parameters": {"x": told}, "values": {"y": 1}, "client": teller}
    reply = experiment.post("tell", body)
    assert (reply["observations"][0]["id"] == point["id"]) is completes
    assert bool(reply["warnings"]) is completes
    assert reply["observations"][0]["parameters"] == {"x": told}


def test_a_result_between_two_pending_points_or_on_another_level_completes_none(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[real("x"), real("t", 0, 1000, step=1)])
    for x in (0.437, 0.441):
        experiment.ask_one(fixed={"x": x, "t": 501})
    experiment.tell_points([{"x": 0.44, "t": 501}, {"x": 0.437, "t": 500}], lambda x, t: 1)
    assert experiment.get()["counts"]["approximated"] == 2


def test_results_without_ids_complete_replicates_one_each(lab):
    experiment = lab.create()
    first, second = experiment.ask(replicates=2)
    told = experiment.tell_points([first["parameters"]] * 3, lambda x: 1)
    assert [row["id"] for row in told[:2]] == [first["id"], second["id"]]
    assert experiment.get()["counts"]["measured"] == 3


def test_a_correction_needs_a_reason_and_must_leave_a_value(sqlite_lab):
    experiment = sqlite_lab.create()
    point = experiment.ask_one()
    call = f"observations/{point['id']}/correct"
    assert experiment.refused(call, {"values": {"y": 1}}).pointer == "/reason"
    assert experiment.refused(call, {"status": "measured", "reason": "r"}).pointer == "/status"
    assert experiment.correct(point, values={"y": 1})["status"] == "measured"
    assert experiment.refused(call, {"values": {"y": None}, "reason": "r"}).pointer == "/values"


def test_an_observation_sent_back_with_15_digits_takes_a_further_outcome(sqlite_lab):
    experiment = sqlite_lab.create(outcomes=TWO_OUTCOMES)
    body = {"parameters": {"x": 1 / 3}, "values": {"y": 2 / 3}, "std": {"y": 1 / 7}}
    (row,) = experiment.post("tell", body)["observations"]
    echo = row | {k: {name: float(f"{v:.15g}") for name, v in row[k].items()} for k in body}
    echo["values"]["purity"] = 99
    reply = experiment.post("tell", echo)
    assert reply["warnings"] == []
    assert reply["observations"][0]["values"] == {"y": 2 / 3, "purity": 99}
    other = {"id": row["id"], "values": {"y": 0.666666666667}}
    assert experiment.refused("tell", other).code == "already_measured"


@pytest.mark.parametrize("correction", [{"status": "cancelled"}, {"parameters": {"x": 0.25}}])
def test_a_resent_failure_undoes_no_correction(lab, correction):
    experiment = lab.create()
    point = experiment.ask_one()
    body = {"id": point["id"], "parameters": {"x": 0.75}, "status": "failed"}
    experiment.post("tell", body)
    corrected = experiment.correct(point, **correction)
    assert experiment.post("tell", body)["observations"] == [corrected]
    assert experiment.tell(point, y=1)["status"] == "measured"


def test_a_placeholder_beside_a_failure_never_becomes_a_result_unnoticed(sqlite_lab):
    experiment = sqlite_lab.create(outcomes=TWO_OUTCOMES)
    failure = {"id": experiment.ask_one()["id"], "status": "failed"}
    experiment.post("tell", failure)
    reply = experiment.post("tell", failure | {"values": {"y": 0, "purity": 0}})
    assert reply["observations"][0]["status"] == "failed"
    reply = experiment.post("tell", {"id": failure["id"], "values": {"y": 4}})
    assert "earlier purity" in reply["warnings"][1]


def test_the_first_result_of_an_excluded_point_keeps_what_was_run(sqlite_lab):
    experiment = sqlite_lab.create()
    point = experiment.ask_one()
    experiment.correct(point, status="excluded")
    experiment.post("tell", {"id": point["id"], "parameters": {"x": 0.77}, "values": {"y": 1}})
    assert experiment.correct(point, status="measured")["parameters"] == {"x": 0.77}


def test_a_std_without_its_value_is_not_dropped_in_silence(sqlite_lab):
    experiment = sqlite_lab.create(outcomes=TWO_OUTCOMES)
    body = {"id": experiment.ask_one()["id"], "values": {"y": 1}, "std": {"purity": 2}}
    assert "no value of purity" in experiment.post("tell", body)["warnings"][0]


def test_the_objective_cannot_be_corrected(sqlite_lab):
    experiment = sqlite_lab.create(outcomes=[{"name": "y"}], objective="2*y")
    row = experiment.tell(experiment.ask_one(), y=1)
    body = {"values": {"objective": 9}, "reason": "test"}
    refusal = experiment.refused(f"observations/{row['id']}/correct", body)
    assert refusal.pointer == "/values/objective"


def test_a_mixture_that_sums_to_99_9_is_used(sqlite_lab):
    parameters = [real(name, 0, 100) for name in "abc"]
    experiment = sqlite_lab.create(parameters=parameters, constraints=["a + b + c == 100"])
    body = {"parameters": dict.fromkeys("abc", 33.3), "values": {"y": 1}}
    assert "kept and used" in experiment.post("tell", body)["warnings"][0]
    assert experiment.get("report")["models"]["y"]["count"] == 1


def test_a_large_tell_keeps_awkward_text_as_it_was_sent(lab):
    experiment = lab.create()
    texts = ["", "\\N", "a\tb\nc\r\n\\.", "\\\\ \"'% °🧪"]
    rows = [
        {"parameters": {"x": i / 200}, "values": {"y": i}, "note": text, "metadata": {"k": text}}
        for i, text in enumerate(texts * 50)
    ]
    told = experiment.post("tell", {"observations": rows})["observations"]
    assert [row["note"] for row in told] == texts * 50
    assert experiment.get("observations", limit=200)["observations"] == told
