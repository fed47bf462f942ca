"""Keys and roles."""

import re

import pytest

from asktell.campaign.first_key import ensure_first_key
from asktell.store import tables
from tests.support.lab import KEY, definition, problem, success

ROLES = ["viewer", "instrument", "scientist", "admin"]
EXPERIMENT = "/v1/experiments/{name}"
OPEN = {"GET /healthz", "GET /readyz"}
# Written out here, not read from the routes, so that a new route needs a decision.
LEAST_ROLE = {
    "GET /metrics": "viewer",
    "GET /v1/acquisitions": "viewer",
    "GET /v1/experiments": "viewer",
    "POST /v1/experiments": "scientist",
    "GET /v1/keys": "admin",
    "POST /v1/keys": "admin",
    "DELETE /v1/keys/{id}": "admin",
    f"GET {EXPERIMENT}": "viewer",
    f"DELETE {EXPERIMENT}": "admin",
    f"POST {EXPERIMENT}/ask": "instrument",
    f"POST {EXPERIMENT}/tell": "instrument",
    f"POST {EXPERIMENT}/amend": "scientist",
    f"POST {EXPERIMENT}/candidates": "scientist",
    f"POST {EXPERIMENT}/observations/{{id}}/correct": "scientist",
    f"GET {EXPERIMENT}/observations": "viewer",
    f"GET {EXPERIMENT}/observations/{{id}}": "viewer",
    f"POST {EXPERIMENT}/import": "scientist",
    f"GET {EXPERIMENT}/export": "viewer",
    "POST /v1/experiments/restore": "scientist",
    "POST /v1/sheets/inspect": "scientist",
    f"GET {EXPERIMENT}/history": "viewer",
    f"GET {EXPERIMENT}/best": "viewer",
    f"GET {EXPERIMENT}/report": "viewer",
    f"POST {EXPERIMENT}/predict": "viewer",
    f"POST {EXPERIMENT}/evaluate": "viewer",
}
FOR_ANY_KEY = {"GET /v1/acquisitions", "GET /v1/experiments", "POST /v1/sheets/inspect"}


def test_every_route_with_no_key_each_role_and_a_key_for_another_experiment(lab, connect):
    paths = success(lab.http.get("/openapi.json"))["paths"]
    documented = {
        f"{method.upper()} {path}": operation.get("x-role")
        for path, operations in paths.items()
        for method, operation in operations.items()
    }
    assert documented == LEAST_ROLE | dict.fromkeys(OPEN)
    name = lab.create().name
    bodies = {
        "POST /v1/experiments": definition(name=name),
        "POST /v1/experiments/restore": lab.experiment(name).get("export", format="json"),
    }

    def statuses(caller):
        found = {}
        for route in documented:
            method, path = route.format(name=name, id=2**40).split()
            found[route] = caller.http.request(method, path, json=bodies.get(route)).status_code
        return found

    def refused(caller, status):
        found = statuses(caller)
        assert all(each == status or each not in (401, 403, 500) for each in found.values())
        return {route for route, each in found.items() if each == status}

    stranger = connect(lab, "wrong")
    assert refused(stranger, 401) == set(LEAST_ROLE)
    del stranger.http.headers["Authorization"]
    assert refused(stranger, 401) == set(LEAST_ROLE)
    for rank, role in enumerate(ROLES):
        above = {route for route, least in LEAST_ROLE.items() if ROLES.index(least) > rank}
        assert refused(connect(lab, lab.new_key(role)["key"]), 403) == above
    outsider = connect(lab, lab.new_key("admin", "another")["key"])
    assert refused(outsider, 403) == set(LEAST_ROLE) - FOR_ANY_KEY
    assert success(outsider.http.get("/v1/experiments"))["experiments"] == []


def test_a_key_is_named_in_the_history_stored_hashed_and_revoked_at_once(
    server, start_server, connect
):
    lab = server.lab
    experiment = lab.create()
    key = lab.new_key("instrument", experiment.name, name="hplc")
    rig = connect(start_server(server.database_url).lab, key["key"]).experiment(experiment.name)
    rig.ask_one()
    assert experiment.history()[-1].items() >= {"key": "hplc", "key_id": key["id"]}.items()
    with server.service.database.connect() as connection:
        assert key["key"] not in str(connection.execute(tables.api_keys.select()).all())

    revoked = success(lab.http.delete(f"/v1/keys/{key['id']}"))
    assert rig.refused("ask").status == 401
    assert revoked["revoked_at"]
    assert success(lab.http.delete(f"/v1/keys/{key['id']}")) == revoked
    assert success(lab.http.get("/v1/keys"))["keys"][-1] == revoked


@pytest.mark.parametrize("header", ["Basic !!!", "Basic /w==", "Basic", "Bearer", KEY, "Basic é"])
def test_malformed_credentials_are_challenged(sqlite_lab, header):
    response = sqlite_lab.http.get("/v1/keys", headers={"Authorization": header.encode("latin-1")})
    assert problem(response).code == "unauthorized"
    assert "Basic" in response.headers["WWW-Authenticate"]


def test_another_site_s_page_is_refused(sqlite_lab):
    experiment = sqlite_lab.create()
    for origin in ("https://elsewhere.example", "null", "http://127.0.0.1:1"):
        assert experiment.refused("ask", headers={"Origin": origin}).code == "cross_origin"
    assert experiment.post("ask", headers={"Origin": sqlite_lab.url})["observations"]


def test_the_first_key_is_kept_across_starts_and_stays_revoked(
    start_server, database_url, connect, tmp_path
):
    server = start_server(database_url)
    file = tmp_path / "data" / "admin.key"
    assert ensure_first_key(server.service.database, file)
    key = file.read_text().strip()
    assert re.fullmatch("asktell_[0-9a-f]{48}", key)
    assert ensure_first_key(server.service.database, file)
    (listed,) = success(connect(server.lab, key).http.get("/v1/keys"))["keys"]
    server.lab.http.delete(f"/v1/keys/{listed['id']}")
    assert not ensure_first_key(server.service.database, file)
