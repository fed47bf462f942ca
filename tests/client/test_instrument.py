"""`asktell run`, with Python as the program, and `asktell demo`."""

import json
import re
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.lab import Lab, categorical, real
from tests.support.servers import PATIENCE_SECONDS, environment, wait_until


@pytest.fixture
def run(cli):
    def run_program(experiment, code, *arguments, options=("--budget", 1), status=0):
        program = sys.executable, "-S", "-c", f"import json, os, sys; {code}", *arguments
        return cli("run", experiment.name, *options, "--", *program, status=status)

    return run_program


def test_the_program_gets_the_point_in_every_way(run, sqlite_lab):
    experiment = sqlite_lab.create(outcomes=[{"name": "y", "goal": "maximize"}, {"name": "id"}])
    code = (
        "x = json.load(sys.stdin)['x']; assert sys.argv[1:] == ['--x=%r' % x, '{%s}' % 'x'];"
        "number = int(os.environ['ASKTELL_OBSERVATION']);"
        "print('warming up'); print(json.dumps({'y': x, 'id': number}))"
    )
    done = run(experiment, code, "--x={x}", "{{x}}", options=("--budget", 3, "--json"))
    rows = experiment.observations()
    assert [row["values"] for row in rows] == [
        {"y": row["parameters"]["x"], "id": row["id"]} for row in rows
    ]
    assert json.loads(done.stdout)["observations"] == rows and len(rows) == 3
    assert "warming up" in done.stderr


def test_no_shell_sees_a_value(run, sqlite_lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    awkward = "a b; echo > made $(echo) `echo` %PATH% \"'* {x}"
    experiment = sqlite_lab.create(parameters=[real("x"), categorical("kind", awkward)])
    run(experiment, "print(int(sys.argv[1:] == [json.load(sys.stdin)['kind']]))", "{kind}")
    assert experiment.observations()[0]["values"] == {"y": 1}
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("code", "options", "status", "left"),
    [
        ("print('FAILED')", (), 0, "failed"),
        ("print('nan')", (), 0, "failed"),
        ("print(1); sys.exit(3)", ("--keep-going",), 0, "failed"),
        ("print(1); sys.exit(3)", (), 1, "cancelled"),
        ("print('68,4')", (), 1, "cancelled"),
        ("pass", ("--client", "rig"), 1, "approximated"),
    ],
)
def test_a_broken_program_is_not_a_failed_point(run, sqlite_lab, code, options, status, left):
    experiment = sqlite_lab.create(budget=1)
    run(experiment, code, options=options, status=status)
    assert [row["status"] for row in experiment.observations()] == [left]


@pytest.mark.parametrize(
    ("command", "complaint"),
    [([sys.executable, "{why}"], "none of the parameters"), (["echo 1 | cat"], "No shell")],
)
def test_a_bad_command_is_refused_before_any_ask(cli, sqlite_lab, command, complaint):
    experiment = sqlite_lab.create()
    assert complaint in cli("run", experiment.name, "--", *command, status=2).stderr
    assert experiment.observations() == []


def test_the_demo_runs_a_lab_and_leaves_nothing_behind(tmp_path, cleanup):
    log, folder, real_database = tmp_path / "log", tmp_path / "temporary", tmp_path / "real.db"
    folder.mkdir()
    variables = {"TMPDIR": str(folder), "ASKTELL_DATABASE_URL": f"sqlite:///{real_database}"}
    demo = subprocess.Popen(
        [sys.executable, "-m", "asktell.cli", "demo", "--budget", "5", "--seconds", "0"],
        env=environment(tmp_path, **variables),
        stdout=cleanup.enter_context(log.open("wb")),
        stderr=subprocess.STDOUT,
    )
    cleanup.callback(demo.kill)
    wait_until(lambda: "Ctrl-C" in log.read_text("utf-8") or demo.poll() is not None)
    link = re.search(r"(http://\S+)/sign-in", log.read_text("utf-8"))
    assert link, log.read_text("utf-8")
    (key_file,) = folder.glob("*/admin.key")
    with closing(Lab(link[1], key_file.read_text("utf-8").strip())) as lab:
        wait_until(lambda: lab.experiment("coupling").get()["counts"]["measured"] == 5)

    demo.terminate()
    demo.wait(PATIENCE_SECONDS)
    assert "Traceback" not in log.read_text("utf-8")
    assert not list(folder.iterdir()) and not real_database.exists()
