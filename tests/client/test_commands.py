"""The commands that create, ask, tell, correct and show."""

import json
import subprocess
import sys

import pytest

from tests.support.lab import categorical, real


@pytest.fixture
def experiment(sqlite_lab):
    parameters = [real("x", step=0.01), categorical("kind", "007", "a b")]
    return sqlite_lab.create(parameters=parameters)


def table(done):
    return [line.split() for line in done.stdout.splitlines()]


def test_a_campaign_in_tables(cli, experiment):
    name = experiment.name
    asked = table(cli("ask", name, "-n", 3, "--fixed", "kind=007", "--client", "rig"))
    pending = experiment.observations()
    assert asked == [
        ["id", "status", "x", "kind", "client"],
        *([str(p["id"]), "pending", f"{p['parameters']['x']:g}", "007", "rig"] for p in pending),
    ]

    first, second, _ = (point["id"] for point in pending)
    cli("tell", name, first, "y=68.4", "--std", "y=2", "--at", "x=0.5", "--note", "cloudy")
    cli("tell", name, second, "--failed")
    told = experiment.observations()[0]
    assert (told["values"], told["std"], told["note"]) == ({"y": 68.4}, {"y": 2}, "cloudy")
    assert table(cli("best", name))[2][:5] == [str(first), "measured", "0.5", "007", "68.4"]
    status = cli("status", name)
    assert "1 measured, 1 pending, 1 failed" in status.stdout and "Keep going" in status.stdout
    assert table(status)[-1] == asked[-1]
    assert [name, "open", "1", "1", "1"] in table(cli("status"))


def test_json_is_the_servers_and_alone_on_standard_output(cli, experiment):
    def printed(*arguments):
        return json.loads(cli(*arguments, "--json").stdout)

    name = experiment.name
    assert printed("ask", name) == {"observations": experiment.observations()}
    outside = cli("tell", name, "y=1", "--at", "x=7", "--at", "kind=a b", "--json")
    assert json.loads(outside.stdout)["observations"] == experiment.observations(status="measured")
    assert "outside the bounds" in outside.stderr
    assert printed("best", name) == experiment.best()
    assert printed("status", name) == {
        "experiment": experiment.get(),
        "pending": experiment.observations(status="approximated"),
        "report": experiment.get("report"),
    }
    assert experiment.get() in printed("status")["experiments"]


def test_a_second_value_is_a_correction_or_a_replicate(cli, experiment):
    name, number = experiment.name, experiment.tell(experiment.ask_one(), y=950)["id"]
    assert "asktell correct" in cli("tell", name, number, "y=95", status=1).stderr
    cli("correct", name, number, "y=95", "--reason", "typo")
    cli("tell", name, number, "y=94", "--replicate")
    cli("correct", name, number, "--status", "excluded", "--reason", "spilt")
    rows = [(row["status"], row["values"]["y"]) for row in experiment.observations()]
    assert rows == [("excluded", 95), ("measured", 94)]


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["ID", "y=5,5"], 2, "not a number"),
        (["ID", "55"], 2, "NAME=VALUE"),
        (["ID", "y=1", "y=2"], 2, "twice"),
        (["ID"], 2, "--failed"),
        (["ID", "--failed", "--cancelled"], 2, "one of"),
        (["y=1"], 2, "--at"),
        (["ID", "why=1"], 1, "nearest known is 'y'"),
        (["ID", "y=inf"], 1, "/values/y"),
    ],
)
def test_a_bad_tell_says_why_and_stores_nothing(cli, experiment, arguments, status, complaint):
    point = experiment.ask_one()
    arguments = [point["id"] if each == "ID" else each for each in arguments]
    assert complaint in cli("tell", experiment.name, *arguments, status=status).stderr
    assert experiment.observations() == [point]


def test_a_result_told_while_the_server_is_away_arrives_later(cli, experiment, relay):
    relay.down, options = True, ("--url", relay.url, "--wait", 0)
    number = experiment.ask_one()["id"]
    away = cli("tell", experiment.name, number, "y=3", *options, status=1)
    assert "Is the server running?" in away.stderr and "The result is kept" in away.stderr
    relay.down = False
    cli("ask", experiment.name, *options)
    assert experiment.observations()[0]["values"] == {"y": 3}


def test_a_note_cannot_drive_the_terminal(cli, experiment):
    number = experiment.ask_one()["id"]
    shown = cli("tell", experiment.name, number, "y=1", "--note", "\x1b[2J\n[b]", color=True).stdout
    assert r"\x1b[2J\n[b]" in shown


def test_the_real_command_asks_without_loading_anything_heavy(sqlite_lab):
    command = [sys.executable, "-X", "importtime", "-m", "asktell.cli", "ask"]
    name = sqlite_lab.create().name
    done = subprocess.run([*command, name], capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pending" in done.stdout and "httpx" in loaded
    assert not loaded & {"numpy", "sqlalchemy", "pygments", "rich.console"}
