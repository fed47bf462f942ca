"""A short fault run, proof that its audit can fail, and the load benchmark at toy size."""

import os
import sqlite3
from contextlib import closing

import pytest

from asktell.campaign.service import Call
from asktell.campaign.tell import Telling
from asktell.store import observations
from benchmarks import faults, load
from benchmarks.shared_lab.audit import audit
from benchmarks.shared_lab.databases import postgres_programs
from benchmarks.shared_lab.rig import EXPERIMENT, Abandoned, Rig
from tests.support.lab import KEY, success


def test_nothing_is_lost_in_a_night_of_faults(database_kind):
    if database_kind == "postgres" and not postgres_programs() and not os.environ.get("CI"):
        pytest.skip("PostgreSQL's server is not installed")
    report = faults.run(database_kind, clients=32, kills=2)
    assert {name: cases for name, cases in report.findings.items() if cases} == {}
    assert report.events["Servers killed"] == 2
    assert report.events["Postgres crashes"] == (database_kind == "postgres")
    for event in ("Results acknowledged", "Requests: hung up", "Requests: reply dropped"):
        assert report.events[event] > 0


class TestTheAudit:
    @pytest.fixture(autouse=True)
    def _two_rigs(self, start_server, new_database):
        self.server = start_server(new_database("sqlite"))
        experiment = EXPERIMENT | {"acquisition": "random"}
        success(self.server.lab.post("/v1/experiments", experiment))
        self.rigs = [Rig(number, [self.server.lab.url], KEY, loss=0.5) for number in range(2)]

    def run_rigs(self):
        for rig in self.rigs * 4:
            rig.run_once()

    def found(self):
        self.server.stop()
        findings = audit([rig.log for rig in self.rigs], self.server.database_url)
        return {name for name, cases in findings.items() if cases}

    @pytest.mark.parametrize(
        "tampering",
        [
            "DELETE FROM observations WHERE id = 1",
            """UPDATE observations SET "values" = '{"y": 0.0}' WHERE id = 1""",
            "UPDATE observations SET status = 'approximated' WHERE id = 1",
        ],
    )
    def test_catches_a_result_that_the_database_forgot(self, tampering):
        self.run_rigs()
        path = self.server.service.database.backend.path
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute(tampering)
        assert self.found() == {"Results lost or changed"}

    def test_catches_a_service_that_ignores_request_ids(self, monkeypatch):
        monkeypatch.setattr(Call, "claim", lambda *_: None)
        self.run_rigs()
        assert self.found() == {"Results doubled", "Rows that no rig knows"}

    def test_catches_a_service_that_resumes_another_rig_s_point(self, monkeypatch):
        theirs = self.server.lab.experiment(EXPERIMENT["name"]).ask_one(client="rig-1")
        self.rigs[1].log.given.append(theirs)
        of_anyone = observations.pending
        monkeypatch.setattr(observations, "pending", lambda *args: of_anyone(*args[:2]))
        self.rigs[0].run_once()
        assert self.found() == {"Points given out twice"}

    def test_catches_a_500(self, monkeypatch):
        monkeypatch.setattr(Telling, "store", lambda *_: 1 / 0)
        with pytest.raises(Abandoned):
            self.rigs[0].run_once()
        assert self.found() == {"Errors, such as a 500"}


def test_the_load_benchmark_does_the_work_that_it_reports(capsys):
    sizes = "--clients 4 --tells 40 --experiments 5 --observations 50 --repeats 1"
    load.main(f"--databases sqlite --parts tells crowd {sizes}".split())
    output = capsys.readouterr().out
    assert "| sqlite | 4 | 40 | 40 |" in output
    assert "| sqlite | 5 | 50 | tell |" in output
