"""`asktell import` and `asktell export`."""

import json

import pytest


@pytest.fixture
def experiment(sqlite_lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return sqlite_lab.create()


def results(experiment):
    return [(row["parameters"]["x"], row["values"].get("y")) for row in experiment.observations()]


def test_a_sheet_is_previewed_and_then_imported_once(cli, experiment, tmp_path):
    (tmp_path / "old.csv").write_text("Dose=a;y\n0,5;12,5\n0,25;7\n")
    command = "import", experiment.name, "old.csv"
    assert "--column" in cli(*command, status=1).stderr
    command += "--column", "Dose=a=x"

    preview = [line.split() for line in cli(*command, "--dry-run").stdout.splitlines()]
    assert ["A", "Dose=a", "parameter", "x"] in preview
    assert ["2", "added", "measured", "0.5", "12.5"] in preview
    assert results(experiment) == []

    assert "2 added" in cli(*command).stdout
    assert json.loads(cli(*command, "--json").stdout)["counts"]["unchanged"] == 2
    assert results(experiment) == [(0.5, 12.5), (0.25, 7)]
    assert "2 added" in cli(*command, "--append").stdout


def test_a_pool_comes_from_standard_input(cli, experiment):
    assert "2 added" in cli("import", experiment.name, "-", "--pool", input="x\n0.1\n0.7\n").stdout
    assert {point["parameters"]["x"] for point in experiment.ask(2)} == {0.1, 0.7}


def test_a_worklist_is_filled_in_and_never_overwritten_unasked(cli, experiment, tmp_path):
    x, file = experiment.ask_one()["parameters"]["x"], tmp_path / "work.csv"
    cli("export", experiment.name, file, "--worklist", "--decimal", "comma")
    file.write_bytes(file.read_bytes().replace(b";;approximated", b";4,5;approximated"))
    assert "--force" in cli("export", experiment.name, file, status=2).stderr
    cli("import", experiment.name, file)
    assert results(experiment) == [(x, 4.5)]
    cli("export", experiment.name, file, "--force")
    assert b",4.5,measured" in file.read_bytes()


def test_the_format_follows_the_files_name(cli, experiment, tmp_path):
    experiment.run(lambda x: 1, 1)
    cli("export", experiment.name, "all.XLSX")
    reply = json.loads(cli("import", experiment.name, "all.XLSX", "--json").stdout)
    assert (reply["format"], reply["counts"]["unchanged"]) == ("xlsx", 1)
    assert "csv, xlsx, json" in cli("export", experiment.name, "all.pdf", status=1).stderr
    assert not (tmp_path / "all.pdf").exists()


def test_standard_output_gets_the_servers_bytes(cli, experiment):
    experiment.tell(experiment.ask(2)[0], y=1)
    served = experiment.lab.http.get(f"{experiment.path}/export?status=approximated").content
    assert cli("export", experiment.name, "--status", "pending").stdout_bytes == served


def test_create_restores_a_json_export(cli, experiment, sqlite_lab):
    experiment.tell(experiment.ask(2)[0], y=1)
    whole, name = cli("export", experiment.name, "--json").stdout, f"{experiment.name}-copy"
    assert "2 observations have new ids" in cli("create", "-", "--name", name, input=whole).stderr
    assert results(sqlite_lab.experiment(name)) == results(experiment)
