"""No result is lost or doubled when the network or the server fails."""

import time
from types import SimpleNamespace

import pytest

import asktell
from tests.client.relay import LOSE_REPLY, LOSE_REQUEST
from tests.support.lab import definition


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The client's pauses, which take no time here."""
    taken = []
    clock = SimpleNamespace(sleep=taken.append, monotonic=lambda: time.monotonic() + sum(taken))
    monkeypatch.setattr("asktell.remote.connection.time", clock)
    return taken


@pytest.fixture
def experiment(relay):
    with asktell.Client(relay.url, name="rig") as client:
        yield client.create(definition())


def told(experiment):
    return [row["values"].get("y") for row in experiment.observations()]


def tell_while_down(relay, experiment):
    (point,) = experiment.ask()
    relay.down = True
    with pytest.raises(asktell.Unreachable, match="next ask or tell"):
        experiment.tell(point, {"y": 68.4})
    relay.down = False
    return point


@pytest.mark.parametrize("fault", [LOSE_REQUEST, LOSE_REPLY, (502, {}), (503, {})])
def test_a_retried_write_happens_once(relay, experiment, kept, fault):
    relay.faults = [fault, fault, None, fault, fault]
    experiment.ask(resume=False)
    experiment.tell(None, {"y": 1}, parameters={"x": 0.123})
    assert (told(experiment), relay.faults, kept()) == ([None, 1], [], [])


def test_retry_after_is_respected(relay, experiment, pauses):
    relay.faults = [(429, {"Retry-After": "7"}), (503, {"Retry-After": "soon"})]
    experiment.ask()
    assert 7 <= pauses[0] < 8 and pauses[1] < 1

    relay.faults = [(503, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})]
    with pytest.raises(asktell.Unreachable, match="503"):
        experiment.ask()


def test_a_page_that_is_not_ours_does_not_count_as_stored(relay, experiment, kept):
    (point,) = experiment.ask()
    for status in (200, 302, 404):
        relay.faults = [(status, {})]
        with pytest.raises(asktell.Error):
            experiment.tell(point["id"], {"y": 1})
    assert [file.suffix for file in kept()] == [".json"] * 3


def test_a_kept_result_is_sent_before_its_point_could_be_run_again(relay, experiment, kept):
    point = tell_while_down(relay, experiment)
    with asktell.Client(relay.url, name="rig") as restarted:
        assert restarted.experiment(experiment.name).ask()[0]["id"] != point["id"]
    assert (told(experiment), kept()) == ([68.4, None], [])


def test_a_kept_result_outlasts_a_wrong_key(relay, experiment):
    tell_while_down(relay, experiment)
    with asktell.Client(relay.url, "revoked") as other, pytest.raises(asktell.Refused):
        other.experiment(experiment.name).ask()
    experiment.ask()
    assert told(experiment) == [68.4, None]


def test_a_kept_result_that_conflicts_is_set_aside(relay, experiment, sqlite_lab, kept, caplog):
    point = tell_while_down(relay, experiment)
    sqlite_lab.experiment(experiment.name).tell(point, y=5)
    experiment.ask()
    (file,) = kept()
    assert file.suffix == ".refused" and "68.4" in file.read_text() and str(file) in caplog.text


def test_a_kept_result_never_lands_in_another_database(relay, start_server, new_database, kept):
    same = definition()
    with asktell.Client(relay.url) as client:
        relay.target = start_server(new_database("sqlite")).lab.url
        point = tell_while_down(relay, client.create(same))
        other = start_server(new_database("sqlite")).lab
        assert other.create(**same).ask_one()["id"] == point["id"]
        relay.target = other.url
        client.experiment(same["name"]).ask()
        assert told(client.experiment(same["name"])) == [None, None]
    assert [file.suffix for file in kept()] == [".refused"]


def test_optimize_outwaits_a_long_outage(relay, experiment, pauses):
    calls = []

    def function(x):
        calls.append(x)
        relay.faults = [LOSE_REQUEST] * 20 + [LOSE_REPLY]
        return len(calls)

    experiment.optimize(function, 2)
    assert told(experiment) == [1, 2] and len(calls) == 2
    assert sum(pauses) > 120


def test_a_result_is_told_even_if_it_cannot_be_saved_first(experiment, data_dir, caplog):
    data_dir.write_text("a file where the folder should be")
    experiment.tell(experiment.ask()[0], {"y": 1})
    assert told(experiment) == [1] and "could not be saved" in caplog.text
