"""A request that is sent twice takes effect once."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.lab import definition, problem, real

RESULT = {"parameters": {"x": 0.5}, "values": {"y": 1}}


def test_every_write_repeats_its_first_reply(lab):
    experiment = lab.create()
    (row,) = experiment.tell_points([{"x": 0}], lambda x: 1)
    for call, body in (
        ("ask", {"count": 2}),
        ("tell", RESULT | {"parameters": {"x": 1}}),
        (f"observations/{row['id']}/correct", {"values": {"y": 2}, "reason": "r"}),
        ("candidates", {"candidates": [{"x": 0.25}]}),
        ("amend", {"parameters": [real("x"), real("z")], "backfill": {"z": 0}, "reason": "r"}),
    ):
        first = experiment.send(call, body, headers={"Idempotency-Key": "1"})
        history = experiment.history()
        again = experiment.send(call, {"request_id": 1, **body})
        assert (again.status_code, again.content) == (200, first.content)
        assert experiment.history() == history


def test_creation_repeats_its_201(lab):
    body = definition(request_id="1")
    assert [lab.post("/v1/experiments", body).status_code for _ in range(2)] == [201, 201]
    changed = problem(lab.post("/v1/experiments", body | {"budget": 3}))
    assert changed.code == "idempotency_key_reused"


def test_a_key_with_another_body_is_refused_unless_the_first_was(lab):
    experiment = lab.create()
    assert (
        experiment.refused("tell", RESULT | {"request_id": "1", "values": {"z": 1}}).status == 422
    )
    experiment.post("tell", RESULT | {"request_id": "1"})
    refusal = experiment.refused("tell", RESULT | {"request_id": "1", "values": {"y": 2}})
    assert (refusal.status, refusal.code) == (422, "idempotency_key_reused")


def test_keys_are_scoped_to_the_api_key_the_path_and_the_client(lab, connect):
    experiment, other = lab.create(), lab.create()
    body = RESULT | {"request_id": "1"}
    experiment.post("tell", body)
    experiment.post("tell", body | {"client": "b"})
    connect(lab, lab.new_key("instrument")["key"]).experiment(experiment.name).post("tell", body)
    other.post("tell", body)
    assert [len(each.observations()) for each in (experiment, other)] == [3, 1]


def test_a_repeated_ask_whose_point_was_answered_is_stale(lab):
    experiment = lab.create()
    experiment.tell(experiment.ask_one(request_id="1"), y=1)
    assert experiment.refused("ask", {"count": 1, "request_id": "1"}).code == "stale_request"


def test_keys_are_kept_seven_days(lab, advance_clock):
    experiment = lab.create()
    for days, rows in ((0, 1), (6.9, 1), (0.2, 2), (0, 2)):
        advance_clock(days=days)
        experiment.post("tell", RESULT | {"request_id": "1"})
        assert len(experiment.observations()) == rows


def test_simultaneous_repeats_on_two_servers_take_effect_once(server, start_server):
    name = server.lab.create().name
    sides = [each.lab.experiment(name) for each in (server, start_server(server.database_url))]
    with ThreadPoolExecutor(8) as threads:
        for call, body in (("tell", RESULT), ("ask", {})):
            sent = [
                threads.submit(side.post, call, body | {"request_id": "1"}) for side in sides * 4
            ]
            assert all(each.result() == sent[0].result() for each in sent)
    assert len(sides[0].observations()) == 2
