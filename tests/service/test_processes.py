"""Real `asktell serve` processes on loopback."""

import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, cycle
from math import dist, sin

import httpx
import pytest

from tests.support.lab import KEY, real
from tests.support.servers import wait_until


def hills(x, z):
    return sin(9 * x) * sin(7 * z)


def check_simultaneous_asks(labs):
    """Sixteen at once, in the initial design and after it."""
    name = labs[0].create(parameters=[real("x"), real("z")]).name
    sides = [lab.experiment(name) for lab in labs]
    with ThreadPoolExecutor(16) as threads:
        for from_model in (False, True):
            asks = [threads.submit(side.ask_one) for side, _ in zip(cycle(sides), range(16))]
            points = [each.result() for each in asks]
            assert {bool(point["predicted"]) for point in points} == {from_model}
            places = [list(point["parameters"].values()) for point in points]
            assert min(dist(a, b) for a, b in combinations(places, 2)) > 0.005
            for side, point in zip(cycle(sides), points):
                side.tell(point, y=hills(**point["parameters"]))


def test_one_process_gives_simultaneous_asks_separate_points(lab):
    check_simultaneous_asks([lab])


def test_three_processes_start_on_one_empty_database_and_survive_kills(start_process, database_url):
    servers = [start_process(database_url) for _ in range(3)]
    labs = [server.ready() for server in servers]
    check_simultaneous_asks(labs)

    name = labs[0].create().name
    acknowledged = []

    def rig(experiment, client):
        try:
            while True:
                point = experiment.ask_one(client=client)
                acknowledged.append(experiment.tell(point, y=point["parameters"]["x"]))
        except httpx.TransportError:
            return

    with ThreadPoolExecutor(6) as threads:
        rigs = [threads.submit(rig, labs[i % 2].experiment(name), f"rig-{i}") for i in range(6)]
        wait_until(lambda: len(acknowledged) >= 12 or any(each.done() for each in rigs))
        servers[0].kill()
        servers[1].kill()
    for each in rigs:
        each.result()
    survivor = labs[2].experiment(name)
    for i in range(6):
        survivor.tell(survivor.ask_one(client=f"rig-{i}"), y=0)
    rows = survivor.observations()
    assert all(row in rows for row in acknowledged)
    assert {row["status"] for row in rows} == {"measured"}
    assert len({row["parameters"]["x"] for row in rows}) == len(rows)


def test_a_reply_that_was_dropped_is_safe_to_ask_for_again(server):
    experiment = server.lab.create()

    def send_and_hang_up(call, body):
        text = json.dumps(body)
        head = f"Host: lab\r\nAuthorization: Bearer {KEY}\r\nContent-Length: {len(text)}"
        with socket.create_connection(("127.0.0.1", server.port)) as line:
            line.sendall(f"POST {experiment.path}/{call} HTTP/1.1\r\n{head}\r\n\r\n{text}".encode())
            line.recv(1)

    send_and_hang_up("ask", {"client": "a"})
    reply = experiment.post("ask", {"client": "a"})
    result = {"id": reply["observations"][0]["id"], "values": {"y": 1}}
    send_and_hang_up("tell", result)
    assert reply["resumed"] == 1
    assert experiment.post("tell", result)["observations"] == experiment.observations()


@pytest.mark.skipif(os.name == "nt", reason="It relies on POSIX signals and file modes")
def test_a_first_start_with_workers(start_process, tmp_path):
    server = start_process("", "--workers", "2", ASKTELL_API_KEY="")
    lab = server.ready()
    file = tmp_path / "admin.key"
    key = file.read_text().strip()
    assert file.stat().st_mode & 0o777 == 0o600
    lab.http.headers.update({"Authorization": f"Bearer {key}", "Connection": "close"})
    experiment = lab.create()
    for _ in range(6):
        experiment.post("ask", headers={"X-Request-ID": "trace-1"})
    lab.http.get(f"/v1/{key}?key={key}")
    counted = 'route="/v1/experiments/{name}/ask",status="200"} 6.0'
    wait_until(lambda: counted in lab.http.get("/metrics").text)
    server.stop()

    assert server.process.returncode == 0
    assert str(file) in server.output
    assert str(tmp_path / "asktell.db") in server.output
    assert key not in server.output
    lines = [json.loads(line) for line in server.output.splitlines() if line.startswith("{")]
    traced = [line for line in lines if line.get("request_id") == "trace-1"]
    assert [(line["key"], line["experiment"]) for line in traced] == [
        ("first-admin", experiment.name)
    ] * 6
