"""The JSON export recreates an experiment."""

import json

import pytest

from tests.sheets import coupling
from tests.sheets.coupling import HEADER, ROWS, actions, download, send
from tests.sheets.files import delimited
from tests.support.lab import problem, success

RESTORE = "/v1/experiments/restore"
FILE = delimited([HEADER, *ROWS])


@pytest.fixture
def campaign(experiment):
    """With results, a correction, an amendment and two pending points."""
    experiment.correct(send(experiment, FILE)["rows"][0], "Typo", values={"yield": 86.4})
    experiment.amend("More time", budget=50)
    experiment.ask(2, client="hplc-1")
    return experiment


def changes(experiment):
    keys = ("at", "key", "client", "action", "observation", "before", "after", "reason")
    return [{key: entry.get(key) for key in keys} for entry in experiment.history()]


def test_a_campaign_goes_on_on_another_server(campaign, start_server, database_url):
    other = start_server(database_url).lab
    reply = other.post(RESTORE, download(campaign, format="json"))
    assert (reply.status_code, reply.json()["renumbered"]) == (201, [])
    moved = other.experiment(campaign.name)
    assert moved.get() == campaign.get()
    assert moved.observations() == campaign.observations()
    *history, last = changes(moved)
    assert (history, last["action"]) == (changes(campaign), "restore")

    assert actions(send(moved, FILE)) == ["unchanged"] * 3
    pending = moved.ask(2, client="hplc-1")
    assert pending == campaign.observations(status="approximated")
    assert moved.tell(pending[0], **{"yield": 5})["status"] == "measured"
    campaign.tell(pending[0], **{"yield": 5})
    here, there = moved.ask_one(), campaign.ask_one()
    assert here["parameters"] == there["parameters"]
    assert moved.refused("tell", {"id": there["id"], "values": {"yield": 1}}).status == 404


def test_an_export_survives_a_round_trip_whole(campaign, start_server, database_url):
    """Also what no other call shows, such as the values that corrections found."""
    other, exported = start_server(database_url).lab, download(campaign, format="json")
    success(other.post(RESTORE, exported))
    again = json.loads(download(other.experiment(campaign.name), format="json"))
    assert again["history"].pop()["action"] == "restore"
    assert again == json.loads(exported)
    assert [entry["at"] for entry in again["history"]] == [e["at"] for e in campaign.history()]


def test_a_copy_on_the_same_server_needs_a_name_and_gets_new_ids(lab):
    experiment = coupling.create(lab)
    experiment.post("candidates", FILE)
    point = experiment.ask_one()
    archive, copy = download(experiment, format="json"), lab.experiment(f"{experiment.name}-copy")
    assert problem(lab.post(RESTORE, archive)).code == "name_taken"
    reply = success(lab.post(RESTORE, archive, params={"name": copy.name}))
    (row,) = copy.observations()
    assert reply["renumbered"] == [{"old": point["id"], "new": row["id"]}]
    assert row == point | {"id": row["id"]}
    assert copy.get()["pool_size"] == 3


@pytest.mark.parametrize(
    ("damage", "pointer"),
    [
        (lambda file: file.pop("format"), "/format"),
        (lambda file: file.update(version=2), "/version"),
        (lambda file: file["observations"][0].pop("values"), "/observations/0/values"),
        (lambda file: file["observations"][0]["parameters"].clear(), "/observations/0/parameters"),
        (lambda file: file["observations"].append(file["observations"][0]), "/observations/5/id"),
    ],
)
def test_a_damaged_export_is_refused_whole(campaign, sqlite_lab, damage, pointer):
    archive = json.loads(download(campaign, format="json"))
    damage(archive)
    refusal = problem(sqlite_lab.post(RESTORE, archive, params={"name": "damaged"}))
    assert refusal.status == 422
    assert refusal.pointer.startswith(pointer)
    assert sqlite_lab.http.get("/v1/experiments/damaged").status_code == 404


def test_the_json_export_takes_no_filter(plain):
    reply = plain.lab.http.get(f"{plain.path}/export?format=json&status=failed")
    assert problem(reply).pointer == "/format"
