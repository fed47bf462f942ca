"""The commands that manage keys and databases."""

import socket
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from asktell.cli import app
from tests.support.lab import real


@pytest.fixture
def run(tmp_path):
    def invoke(url, *arguments, **variables):
        variables |= {"ASKTELL_DATABASE_URL": url, "ASKTELL_DATA_DIR": str(tmp_path)}
        return CliRunner().invoke(
            app, list(map(str, arguments)), env=variables, catch_exceptions=False
        )

    return invoke


def test_help_loads_nothing_heavy():
    script = "import sys, asktell.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "sqlalchemy", "fastapi", "pydantic", "uvicorn"} & set(loaded)


def test_a_lost_admin_key_is_replaced_on_the_server(start_server, database_url, run, connect):
    lab = start_server(database_url).lab
    key = run(database_url, "keys", "create", "[b]spare", "--role", "admin").stdout.strip()
    admin = connect(lab, key)
    assert admin.http.get("/v1/keys").is_success
    listing = run(database_url, "keys", "list").stdout
    assert "[b]spare" in listing
    assert key not in listing
    assert run(database_url, "keys", "revoke", 1).exit_code == 0
    assert admin.http.get("/v1/keys").status_code == 401
    assert "no key 2" in run(database_url, "keys", "revoke", 2).stderr
    assert "scientist" in run(database_url, "keys", "create", "a", "--role", "boss").stderr


@pytest.mark.parametrize("command", ["restore", "copy-db"])
def test_a_live_database_is_moved_whole(
    start_server, new_database, database_url, run, connect, tmp_path, command
):
    source = new_database("sqlite")
    lab = start_server(source).lab
    key = lab.new_key("admin")["key"]
    old = lab.create(parameters=[real("x")], candidates=[{"x": i / 20} for i in range(20)])
    old.run(lambda x: x, rounds=7)
    pending = old.ask_one(client="a", request_id="1")
    if command == "restore":
        assert run(source, "backup", tmp_path / "backup.db").exit_code == 0
        arguments = database_url, "restore", tmp_path / "backup.db"
    else:
        arguments = source, "copy-db", database_url
    assert run(*arguments).exit_code == 0

    new = connect(start_server(database_url).lab, key).experiment(old.name)
    for call in ("", "observations", "history"):
        assert new.get(call) == old.get(call)
    assert new.ask_one(client="a") == pending
    lost, fresh = old.ask_one(), new.ask_one()
    assert fresh["parameters"] == lost["parameters"]
    assert fresh["id"] > lost["id"] + 1_000_000
    assert new.refused("tell", {"id": lost["id"], "values": {"y": 1}}).status == 404
    assert new.lab.create().ask_one()
    assert new.lab.new_key("viewer")["id"] == 2

    again = run(*arguments)
    assert (again.exit_code, "untouched" in again.stderr) == (1, True)
    assert new.observations()[-1] == fresh


def test_ids_are_moved_ahead_after_another_tool_s_restore(start_server, database_url, run):
    experiment = start_server(database_url).lab.create()
    assert run(database_url, "skip-ids").exit_code == 0
    assert experiment.ask_one()["id"] > 1_000_000


def test_a_backup_overwrites_nothing_and_needs_a_database(shared_server, run, tmp_path):
    file = tmp_path / "precious"
    file.write_text("results")
    assert "exists" in run(shared_server("sqlite").database_url, "backup", file).stderr
    assert file.read_text() == "results"
    assert "no database" in run(f"sqlite:///{tmp_path}/typo.db", "backup", tmp_path / "b").stderr
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://lab:hunter2@127.0.0.1:{port}/lab",
        "postgresql://lab@127.0.0.1:{port}/lab?password=hunter2",
        "postgresql://lab:a@hunter2@127.0.0.1:{port}/lab",
        "postgresql://lab:hunter2",
        "mysql://lab:hunter2@127.0.0.1:{port}/lab",
        "lab:hunter2",
        "sqlite://",
    ],
)
def test_an_unusable_url_is_explained_without_its_password(run, url):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = run(url.format(port=closed.getsockname()[1]), "keys", "list")
    assert (result.exit_code, result.stderr[:6]) == (1, "Error:")
    assert "hunter2" not in result.output


def test_a_bad_setting_is_named(run):
    assert "ASKTELL_MAX_FITS" in run("", "keys", "list", ASKTELL_MAX_FITS="0").stderr
