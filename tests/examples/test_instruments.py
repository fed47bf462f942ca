"""Each language's loop, through a relay that loses a reply and turns a request away."""

import json
import shutil
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from tests.examples.conftest import EXAMPLES
from tests.support.lab import success

OCTAVE_PATH = f"addpath('instruments', '{Path(__file__).with_name('octave')}')"
COMMANDS = {
    "bash": ["bash", "instruments/run_rig.sh"],
    "python": [sys.executable, "-I", "-S", "instruments/run_rig.py"],
    "matlab": ["octave-cli", "--norc", "--no-history", "--eval", f"{OCTAVE_PATH}; run_rig"],
    "powershell": ["pwsh", "-NoProfile", "-File", "instruments/run_rig.ps1"],
}


@pytest.fixture(params=COMMANDS)
def command(request):
    command = COMMANDS[request.param]
    for program in (command[0], "curl", "jq"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    return command


def start_relay(lab, cleanup):
    """Returns its URL, and the mishaps that it has still to cause."""
    mishaps = {"ask": "lose the reply", "tell": "turn away"}

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            mishap = mishaps.pop(self.path.rpartition("/")[2], None)
            if mishap == "turn away":
                return self.send_error(503)
            reply = lab.post(self.path, body, headers=dict(self.headers))
            if mishap is None:
                self.send_response(reply.status_code)
                for name in ("Content-Type", "Content-Length"):
                    self.send_header(name, reply.headers[name])
                self.end_headers()
                self.wfile.write(reply.content)
            return None

    relay = cleanup.enter_context(HTTPServer(("127.0.0.1", 0), Relay))
    Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
    cleanup.callback(relay.shutdown)
    return f"http://127.0.0.1:{relay.server_port}", mishaps


def test_a_loop_runs_each_point_once(command, run_example, start_server, new_database, cleanup):
    lab = start_server(new_database("sqlite")).lab
    definition = json.loads((EXAMPLES / "instruments/experiment.json").read_bytes())
    success(lab.post("/v1/experiments", definition | {"budget": 3}))
    url, mishaps = start_relay(lab, cleanup)

    done = run_example(url, *command, key=lab.new_key("instrument", "reaction")["key"])

    assert done.returncode == 0, done.stdout + done.stderr
    assert not mishaps
    rows = lab.experiment("reaction").observations()
    assert [row["status"] for row in rows] == ["measured"] * 3
    for row in rows:
        temperature, minutes = row["parameters"].values()
        expected = 90 - (temperature - 82) ** 2 / 50 - (minutes - 35) ** 2 / 40
        assert row["values"] == {"yield": pytest.approx(expected)}


def test_a_loop_stops_at_a_refusal(command, run_example, sqlite_lab):
    done = run_example(sqlite_lab.url, *command, key="wrong")
    assert done.returncode == 1
    assert any(word in done.stdout + done.stderr for word in ("key", "401"))
