"""What happens while an ask is being worked out. A gate holds it inside the engine."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from asktell.campaign import limits
from asktell.store import experiments, tickets
from tests.support.lab import categorical, problem, real
from tests.support.servers import wait_until


@pytest.fixture
def replica(server, start_server):
    """Another server on the same database, which shares nothing else."""
    return start_server(server.database_url)


def test_nothing_else_waits_for_a_slow_ask(server, gate):
    lab = server.lab
    experiment, other = lab.create(), lab.create()
    point = experiment.ask_one()
    slow = gate.hold(experiment.ask_one)
    assert server.service.database.backend.engine.pool.checkedout() == 0
    assert experiment.tell(point, y=1)["status"] == "measured"
    assert experiment.best()["observed"]
    assert other.ask_one()
    planners = gate.planners
    gate.open()
    assert slow.result()["parameters"] != point["parameters"]
    assert gate.planners == planners, "A tell elsewhere must not make the ask start over"


def test_simultaneous_asks_share_one_fit_and_a_bad_one_fails_alone(server, gate):
    experiment = server.lab.create()
    first = gate.hold(experiment.ask_one)
    rest = [gate.beside(experiment.ask_one) for _ in range(8)]
    bad = gate.beside(experiment.refused, "ask", {"fixed": {"z": 1}})
    wait_until(lambda: server.service.asks.waiting(experiment.name) == 9)
    gate.open()
    assert len({each.result()["parameters"]["x"] for each in [first, *rest]}) == 9
    assert bad.result().status == 422
    assert gate.planners == 2


def test_a_rig_that_asks_again_while_its_ask_runs_gets_the_same_point(server, replica, gate):
    experiment = server.lab.create()
    first = gate.hold(experiment.ask_one, client="a")
    repeats = [gate.beside(experiment.ask_one, client=client) for client in "abb"]
    wait_until(lambda: server.service.asks.waiting(experiment.name) == 3)
    elsewhere = replica.lab.experiment(experiment.name).ask_one(client="a")
    gate.open()
    assert first.result() == repeats[0].result() == elsewhere
    assert repeats[1].result() == repeats[2].result()
    assert len(experiment.observations()) == 2


def test_an_ask_that_is_overtaken_starts_over(server, replica, gate):
    experiment = server.lab.create()
    slow = gate.hold(experiment.ask_one)
    quick = replica.lab.experiment(experiment.name).ask_one()
    gate.open()
    assert abs(slow.result()["parameters"]["x"] - quick["parameters"]["x"]) > 0.05


def test_points_are_checked_against_an_amendment_made_meanwhile(lab, gate):
    experiment = lab.create()
    slow = gate.hold(experiment.ask_one)
    experiment.amend(parameters=[real("x", 5, 6)])
    gate.open()
    assert 5 <= slow.result()["parameters"]["x"] <= 6


@pytest.mark.parametrize(
    ("keys", "told", "code"),
    [
        ({"parameters": [categorical("x", "only")]}, "only", "space_exhausted"),
        ({"budget": 1}, 0.123, "budget_reached"),
    ],
)
def test_points_are_checked_against_results_told_meanwhile(lab, gate, keys, told, code):
    experiment = lab.create(**keys)
    slow = gate.hold(experiment.refused, "ask")
    experiment.tell_points([{"x": told}], lambda x: 1)
    gate.open()
    assert slow.result().code == code


def test_a_point_answered_meanwhile_is_neither_resumed_nor_overwritten(lab, gate):
    experiment = lab.create()
    point = experiment.ask_one(client="a")
    slow = gate.hold(experiment.post, "ask", {"count": 2, "client": "a"})
    told = experiment.tell(point, y=1)
    gate.open()
    assert (slow.result()["resumed"], len(slow.result()["observations"])) == (0, 2)
    assert experiment.observations()[0] == told


def test_the_ticket_of_a_process_that_died_lapses(server, monkeypatch):
    experiment = server.lab.create()
    database = server.service.database
    with database.connect() as connection:
        experiment_id = experiments.find(connection, experiment.name).id
    with monkeypatch.context() as patch:
        patch.setattr(tickets, "LIFETIME", tickets.LIFETIME / 10)
        database.write(lambda connection: tickets.take(connection, experiment_id))
    assert experiment.ask_one()["status"] == "approximated"
    with database.connect() as connection:
        assert tickets.first(connection, experiment_id) is None


def test_too_many_waiting_asks_are_told_to_come_back(start_server, new_database, gate, monkeypatch):
    monkeypatch.setattr(limits, "WAITING_ASKS", 1)
    monkeypatch.setattr(limits, "PATIENCE_SECONDS", 0)
    server = start_server(new_database("sqlite"), max_fits=1)
    experiment, other = server.lab.create(), server.lab.create()
    served = [gate.hold(experiment.ask_one), gate.beside(experiment.ask_one)]
    wait_until(lambda: server.service.asks.waiting(experiment.name) == 1)
    for response in (experiment.send("ask"), other.send("ask")):
        assert (problem(response).code, response.headers["Retry-After"]) == ("overloaded", "1")
    gate.open()
    assert [each.result() for each in served] == experiment.observations()


def test_of_simultaneous_different_results_for_a_point_exactly_one_is_taken(server, replica):
    experiment = server.lab.create()
    points = experiment.ask(6)
    sides = [experiment, replica.lab.experiment(experiment.name)]
    with ThreadPoolExecutor(24) as threads:
        sent = {
            (point["id"], y): threads.submit(
                side.send, "tell", {"id": point["id"], "values": {"y": y}}
            )
            for point in points
            for y, side in enumerate(sides * 2)
        }
    statuses = {key: each.result().status_code for key, each in sent.items()}
    assert set(statuses.values()) == {200, 409}
    stored = [(row["id"], row["values"]["y"]) for row in experiment.observations()]
    assert [key for key, status in statuses.items() if status == 200] == stored
