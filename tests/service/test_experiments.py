"""Creating, listing and deleting experiments."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.lab import definition, problem, real, success


def test_creation_fills_in_defaults_and_draws_a_seed(lab):
    response = lab.post("/v1/experiments", definition(seed=None))
    created = response.json()
    assert response.status_code == 201
    assert isinstance(created["seed"], int)
    assert (created["acquisition"]["name"], created["model"]["name"]) == ("auto", "gp")
    assert set(created["counts"].values()) == {0}
    assert "null" not in response.text
    assert lab.experiment(created["name"]).get() == created


def test_the_original_and_the_present_definition_may_be_sent_again(lab):
    original = definition(seed=None)
    experiment = lab.experiment(success(lab.post("/v1/experiments", original))["name"])
    present = experiment.amend(budget=9)
    for same in (original, present, {**original, "budget": 9}):
        response = lab.post("/v1/experiments", same)
        assert (response.status_code, response.json()) == (200, present)
    assert problem(lab.post("/v1/experiments", {**original, "budget": 8})).code == "name_taken"
    assert [change["action"] for change in experiment.history()] == ["create", "amend"]


def test_rigs_that_start_together_create_it_once(lab):
    body = definition(seed=None)
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda _: lab.post("/v1/experiments", body), range(8)))
    assert sorted(reply.status_code for reply in replies) == [200] * 7 + [201]
    assert len({reply.json()["seed"] for reply in replies}) == 1


@pytest.mark.parametrize(
    ("keys", "pointer", "hint"),
    [
        ({"budgte": 5}, "/budgte", "'budget'"),
        ({"parameters": [real("x", min=0)]}, "/parameters/0/min", "known is 'low'"),
        ({"parameters": [real("x", type="float")]}, "/parameters/0/type", "known is 'real'"),
        ({"budget": True}, "/budget", "number"),
        ({"parameters": [real("x", 2, 1)]}, "/parameters/0/low", "above"),
        ({"constraints": ["x >= 2"]}, "/constraints", ""),
        ({"candidates": [{"x": 0.5}, {"x": 2}]}, "/candidates/1/x", "outside"),
        ({"candidates": [{"x": 1}, {"x": True}]}, "/candidates/1/x", "number"),
        ({"candidates": [{"z": 0.5}]}, "/candidates/0/z", "'x'"),
        ({"pool_size": 3}, "/pool_size", "candidates"),
    ],
)
def test_a_bad_definition_is_pointed_at_and_not_stored(sqlite_lab, keys, pointer, hint):
    refusal = sqlite_lab.refuses_to_create(name="never-made", **keys)
    assert (refusal.status, refusal.pointer) == (422, pointer)
    assert hint in refusal.detail
    assert sqlite_lab.http.get("/v1/experiments/never-made").status_code == 404


def test_lists_page(lab, connect):
    names = [lab.create().name for _ in range(5)]
    viewer = connect(lab, lab.new_key("viewer", *names[1:])["key"])
    pages, after = [], ""
    while after or not pages:
        page = success(viewer.http.get("/v1/experiments", params={"limit": 2, "after": after}))
        pages.append([experiment["name"] for experiment in page["experiments"]])
        after = page["next"]
    assert pages == [names[1:3], names[3:]]


def test_observations_are_filtered(lab):
    outcomes = [{"name": "y", "goal": "maximize"}, {"name": "Y"}]
    experiment = lab.create(outcomes=outcomes)
    whole, partial, failed = experiment.ask(3, client="a")
    pending = experiment.ask_one(client="b")
    experiment.tell(whole, y=1, Y=2)
    experiment.tell(partial, y=1)
    experiment.tell(failed, y=None)

    def ids(**query):
        return [observation["id"] for observation in experiment.observations(**query)]

    assert ids(status="failed,approximated") == [failed["id"], pending["id"]]
    assert ids(client="b", status="") == [pending["id"]]
    assert ids(missing="Y") == [partial["id"], pending["id"]]
    assert ids(missing="Y", status="measured") == [partial["id"]]
    assert ids(limit=1, after=whole["id"]) == [partial["id"]]
    for query in ("status=done", "missing=z", "staus=failed", "limit=0", "after=x", "client=%00"):
        assert lab.http.get(f"{experiment.path}/observations?{query}").status_code == 422


def test_only_an_archived_experiment_is_deleted_and_its_ids_are_not_reused(lab):
    old = lab.create()
    point = old.ask_one()
    assert problem(lab.http.delete(old.path)).code == "not_archived"
    old.amend(archived=True)
    assert lab.http.delete(old.path).status_code == 204
    assert old.refused("ask").status == 404

    new = lab.create(name=old.name, parameters=[real("z", 5, 6)])
    fresh = new.ask_one()
    assert fresh["id"] > point["id"]
    assert fresh["parameters"].keys() == {"z"}
    assert new.refused("tell", {"id": point["id"], "values": {"y": 1}}).status == 404


def test_a_pool_grows_without_repeats_and_is_used_up(lab):
    body = definition(candidates=[{"x": 0.125}, {"x": 1 / 3}, {"x": 0.125}])
    experiment = lab.experiment(success(lab.post("/v1/experiments", body))["name"])
    asked = experiment.ask(2)
    assert experiment.refused("ask").code == "space_exhausted"
    more = {"candidates": [{"x": 1 / 3}, {"x": 1}, {"x": 1.0}]}
    assert experiment.post("candidates", more) == {"added": 1, "skipped": 2, "pool_size": 3}
    assert experiment.post("candidates", more) == {"added": 0, "skipped": 3, "pool_size": 3}
    asked += experiment.ask(2)
    assert sorted(o["parameters"]["x"] for o in asked) == [0.125, 1 / 3, 1]
    assert lab.post("/v1/experiments", body).status_code == 200
    assert lab.post("/v1/experiments", {**body, "candidates": [{"x": 1}]}).status_code == 409


def test_a_pool_larger_than_a_chunk_is_read_whole(lab, monkeypatch):
    monkeypatch.setattr("asktell.store.candidates.CHUNK_SIZE", 2)
    experiment = lab.create()
    experiment.post("candidates", {"candidates": [{"x": i / 8} for i in range(5)]})
    experiment.amend(parameters=[real("x"), real("z")], backfill={"z": 0.5})
    asked = sorted(tuple(o["parameters"].values()) for o in experiment.ask(9))
    assert asked == [(i / 8, 0.5) for i in range(5)]
