"""Instruments' dialects, limits, and the rules for every call."""

import codecs
import json
import socket
from pathlib import Path

import pytest

from asktell.api.bodies import MAX_BODY_BYTES, MAX_DEPTH
from asktell.api.sheet_routes import MAX_ARCHIVE_BYTES
from tests.support.lab import KEY, categorical, definition, problem, real, success

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def test_matlab(sqlite_lab):
    body = definition(parameters=real("x"), outcomes={"name": "y", "goal": "maximise"}, budget=[])
    created = success(sqlite_lab.post("/v1/experiments", body, headers=FORM))
    experiment = sqlite_lab.experiment(created["name"])
    ask = {"count": 3.0, "fixed": [], "shared": [], "client": []}
    point, _, _ = experiment.post("ask", ask, headers=FORM)["observations"]
    result = {"id": float(point["id"]), "values": {"y": 2}, "std": [], "metadata": []}
    assert experiment.post("tell", {"observations": result})["observations"][0]["values"] == {
        "y": 2
    }
    assert len(experiment.post("ask", "[]")["observations"]) == 1


def test_labview(shared_server):
    server = shared_server("sqlite")
    experiment = server.lab.create(outcomes=[{"name": "y", "goal": "maximize"}, {"name": "z"}])
    point = experiment.post("ask", {"client": "", "acquisition": ""}, auth=("", KEY))[
        "observations"
    ][0]
    body = (
        f'{{"id": {point["id"]}, "values": {{"y": 68.400000000000005684, "z": NaN}},'
        '"std": {"y": NaN}, "status": "", "note": "", "request_id": "", "metadata": {"t": NaN}}'
    )
    head = f"Host: lab\r\nAuthorization: Bearer {KEY}\r\nContent-Length: {len(body)}"
    with socket.create_connection(("127.0.0.1", server.port)) as line, line.makefile("rb") as reply:
        request = f"POST {experiment.path}/tell HTTP/1.1\r\n{head}\r\nExpect: 100-continue\r\n\r\n"
        line.sendall(request.encode())
        assert reply.readline() + reply.readline() == b"HTTP/1.1 100 Continue\r\n\r\n"
        line.sendall(body.encode())
        assert reply.readline() == b"HTTP/1.1 200 OK\r\n"
    (row,) = experiment.observations()
    assert (row["values"], row["std"], row["metadata"]) == ({"y": 68.4}, {}, {"t": "NaN"})


def test_powershell(sqlite_lab):
    experiment = sqlite_lab.create()
    assert len(experiment.post("ask", codecs.BOM_UTF8 + b'{"count": 2}')["observations"]) == 2
    assert len(experiment.post("ask", '{"count": 2}'.encode("utf-16"))["observations"]) == 2
    flat = "System.Collections.Hashtable"
    for call, body in (
        ("tell", {"observations": [{"id": 1, "values": flat}]}),
        ("tell", {"observations": [flat]}),
        ("predict", {"points": [flat]}),
    ):
        refusal = experiment.refused(call, body)
        assert refusal.status == 422
        assert "-Depth" in refusal.detail


def test_a_category_is_matched_as_a_number_or_in_another_case(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[categorical("x", "5", "XPhos", "NaN")])
    told = experiment.tell_points([{"x": 5}, {"x": "xphos"}, {"x": "NaN"}], lambda x: 1)
    assert [row["parameters"]["x"] for row in told] == ["5", "XPhos", "NaN"]


@pytest.mark.parametrize(
    ("body", "status", "hint"),
    [
        (b"count=2", 400, "not JSON"),
        (b'{"client": "\xb0C"}', 400, "UTF-8"),
        (b"[" * 100_000, 400, "nested"),
        (b"[" * (MAX_DEPTH + 1) + b"]" * (MAX_DEPTH + 1), 400, "nested"),
        (b"[" * MAX_DEPTH + b"]" * MAX_DEPTH, 422, "object"),
        (b'{"count": ' + b"9" * 5000 + b"}", 400, "digits"),
        (b"3", 422, "object"),
    ],
    ids=range(7),
)
def test_a_body_that_cannot_be_read(sqlite_lab, body, status, hint):
    refusal = sqlite_lab.create().refused("ask", body)
    assert refusal.status == status
    assert hint in refusal.detail


def test_a_large_body_is_refused_whether_or_not_its_length_is_declared(shared_server):
    server = shared_server("sqlite")
    path = f"{server.lab.create().path}/tell"
    head = f"Host: lab\r\nAuthorization: Bearer {KEY}\r\nContent-Length: {MAX_BODY_BYTES + 1}"
    with socket.create_connection(("127.0.0.1", server.port)) as line:
        line.sendall(f"POST {path} HTTP/1.1\r\n{head}\r\n\r\n".encode())
        assert line.recv(12) == b"HTTP/1.1 413"
    chunks = iter([b" " * MAX_BODY_BYTES, b"{}"])
    assert problem(server.lab.http.post(path, content=chunks)).code == "body_too_large"


def test_a_full_experiment_still_takes_results_for_its_points(lab, monkeypatch):
    for module in ("editing", "planning"):
        monkeypatch.setattr(f"asktell.campaign.{module}.MAX_OBSERVATIONS", 2)
    monkeypatch.setattr("asktell.campaign.pools.MAX_CANDIDATES", 1)
    experiment = lab.create()
    first, _ = experiment.ask(3)
    for call, body in (
        ("ask", {}),
        ("tell", {"parameters": {"x": 0}, "values": {"y": 1}}),
        ("candidates", {"candidates": [{"x": 0}, {"x": 1}]}),
    ):
        assert experiment.refused(call, body).code == "limit_reached"
    assert experiment.tell(first, y=1)["status"] == "measured"


def test_a_384_well_plate_is_asked_and_told(lab):
    told = lab.create(parameters=[real("x"), real("z")]).run(lambda x, z: x, rounds=1, count=384)
    assert len({row["id"] for row in told}) == 384


def test_wrong_paths_get_problems_and_no_redirects(lab):
    experiment = lab.create()
    for path in (
        "/v1/experiments/",
        "/v1/experiments/a%00b",
        f"{experiment.path}/observations/first",
        f"{experiment.path}/observations/{10**30}",
    ):
        assert problem(lab.http.get(path)).code == "not_found"
    response = lab.http.get(f"{experiment.path}/ask")
    assert (problem(response).status, response.headers["Allow"]) == (405, "POST")
    assert experiment.refused("ask?count=8").status == 422


def test_a_fault_of_ours_is_logged_under_the_request_s_id(sqlite_lab, monkeypatch, caplog):
    experiment = sqlite_lab.create()
    with monkeypatch.context() as patch:
        patch.setattr("asktell.campaign.planning.Planner", lambda *_: json.loads("secret"))
        response = experiment.send("ask")
    assert problem(response).code == "internal_error"
    (record,) = (record for record in caplog.records if record.exc_info)
    assert record.fields["request_id"] == response.headers["X-Request-ID"]
    assert experiment.ask() == experiment.observations()


@pytest.mark.parametrize("file", ["docker/nginx.conf", "docs/operations.md"])
def test_the_proxy_lets_the_largest_restore_through(file):
    text = (Path(__file__).parents[2] / file).read_text("utf-8")
    assert f"client_max_body_size {MAX_ARCHIVE_BYTES // 2**20}m;" in text


def test_a_key_that_is_given_twice_is_refused_unless_both_agree(sqlite_lab):
    experiment = sqlite_lab.create(outcomes=[{"name": "y", "goal": "maximize"}, {"name": "z"}])
    body = '{"parameters": {"x": 0}, "values": {"y": 1}, "values": {"z": 2}}'
    assert "'values' twice" in experiment.refused("tell", body).detail
    assert len(experiment.post("ask", '{"count": 2, "count": 2}')["observations"]) == 2
    path = f"{experiment.path}/observations?status=approximated&status=failed"
    assert problem(sqlite_lab.http.get(path)).pointer == "/status"
