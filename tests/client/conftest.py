"""A client and a command line for the shared server, with a data folder of the test's own."""

import os

import pytest
from typer.testing import CliRunner

import asktell
from asktell.cli import app
from tests.client.relay import Relay
from tests.support.lab import KEY


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch, sqlite_lab):
    for name in [name for name in os.environ if name.startswith("ASKTELL_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ASKTELL_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("ASKTELL_URL", sqlite_lab.url)
    monkeypatch.setenv("ASKTELL_API_KEY", KEY)
    return tmp_path / "data"


@pytest.fixture
def kept(data_dir):
    """`kept()`: the files in the outbox."""
    return lambda: sorted(data_dir.glob("outbox/*/*"))


@pytest.fixture
def client():
    with asktell.Client() as opened:
        yield opened


@pytest.fixture
def relay(sqlite_lab):
    with Relay(sqlite_lab.url) as started:
        yield started


@pytest.fixture
def cli():
    """`cli(*arguments, status=0)` runs the command and checks its exit status."""

    def run(*arguments, status=0, **options):
        done = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False, **options)
        assert done.exit_code == status, done.output
        return done

    return run
