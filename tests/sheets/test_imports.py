"""What an import does to an experiment, the first time and again."""

import pytest

from tests.sheets import coupling
from tests.sheets.coupling import CSV_HEADER, HEADER, RESULTS, ROWS, actions, send, stored
from tests.sheets.files import delimited, workbook

FILE = delimited([HEADER, *ROWS])


def test_imported_rows_are_results_with_a_history(lab):
    experiment = coupling.create(lab)
    reply = send(experiment, FILE)
    rows = experiment.observations()
    assert stored(experiment) == RESULTS
    assert [row["id"] for row in reply["rows"]] == [row["id"] for row in rows]
    assert {(row["status"], row["source"]) for row in rows} == {("measured", "import")}
    assert experiment.best()["observed"][0]["values"] == {"yield": 68.4}
    assert [entry["action"] for entry in experiment.history()] == ["create"] + ["import"] * 4


def test_a_dry_run_shows_each_column_and_row_and_stores_nothing(lab):
    experiment = coupling.create(lab)
    file = "Week 3\nRun;Temp (°C);Loading;Ligand;Yield\n1;92,5;1,8;xphos;68,4\n2;60;1;SPhos;\n"
    reply = send(experiment, file, dry_run=True)
    assert (reply["format"], reply["header_row"], reply["decimal"]) == ("csv", 2, "comma")
    assert [(c["column"], c["role"], c["name"], c["unit"]) for c in reply["columns"]] == [
        ("A", "ignored", "", ""),
        ("B", "parameter", "temp", "°C"),
        ("C", "parameter", "loading", ""),
        ("D", "parameter", "ligand", ""),
        ("E", "outcome", "yield", ""),
    ]
    added, skipped = reply["rows"]
    assert (added["row"], added["parameters"] | added["values"]) == (3, RESULTS[0])
    assert (skipped["row"], skipped["detail"]) == (4, "has no result")
    assert reply["counts"] == {"added": 1, "updated": 0, "unchanged": 0, "skipped": 1}
    assert (stored(experiment), len(experiment.history())) == ([], 1)
    assert send(experiment, file)["counts"] == reply["counts"]


def test_bad_cells_are_all_named_and_nothing_is_stored(lab):
    experiment = coupling.create(lab)
    reply = experiment.send("import", FILE + b"hot,1,XPhos,5\n60,1,XPhos,lots\n")
    assert reply.status_code == 422
    assert [error["pointer"] for error in reply.json()["errors"]] == ["/rows/5/A", "/rows/6/D"]
    assert stored(experiment) == []


def test_a_growing_sheet_adds_only_its_surplus(lab):
    experiment = coupling.create(lab)
    send(experiment, delimited([HEADER, ROWS[0], ROWS[0], [*ROWS[1][:3], "PENDING"]]))
    grown = [HEADER, ROWS[2], ROWS[0], ROWS[0], ROWS[0], ROWS[1]]
    first = send(experiment, delimited(grown))
    assert actions(first) == ["added", "unchanged", "unchanged", "added", "added"]
    assert actions(send(experiment, workbook(Data=grown))) == ["unchanged"] * 5
    assert len(stored(experiment)) == 5


def test_append_adds_every_row(experiment):
    send(experiment, FILE)
    send(experiment, FILE, append=True)
    assert stored(experiment) == RESULTS * 2


def test_a_request_id_makes_an_append_safe_to_resend(experiment):
    replies = [send(experiment, FILE, append=True, request_id="monday") for _ in range(2)]
    assert replies[0] == replies[1]
    assert stored(experiment) == RESULTS


def test_a_sheet_that_was_saved_with_fewer_digits_doubles_nothing(plain):
    send(plain, "x,y\n0.123456789,68.4321\n")
    assert actions(send(plain, "x,y\n0.1235,68.43\n")) == ["unchanged"]
    assert stored(plain) == [{"x": 0.123456789, "y": 68.4321}]


def test_a_replicate_near_an_earlier_result_is_not_taken_for_it(plain):
    send(plain, "x,y\n0.5,68.3\n")
    assert actions(send(plain, "x,y\n0.5,68\n0.6,41.2\n")) == ["added", "added"]


def test_an_outcome_that_is_filled_in_later_joins_its_row(sqlite_lab):
    experiment = sqlite_lab.create(outcomes=[{"name": "y", "goal": "maximize"}, {"name": "ee"}])
    send(experiment, "x,y,ee\n0.5,7,\n")
    assert actions(send(experiment, "x,y,ee\n0.5,7,90\n")) == ["updated"]
    assert stored(experiment) == [{"x": 0.5, "y": 7, "ee": 90}]


def test_sending_a_sheet_again_undoes_no_correction(lab):
    experiment = coupling.create(lab)
    first, second, _ = send(experiment, FILE)["rows"]
    experiment.correct(first, values={"yield": 86.4})
    experiment.correct(second, status="excluded")
    before = experiment.observations()
    assert actions(send(experiment, FILE)) == ["unchanged"] * 3
    assert experiment.observations() == before


def test_a_value_that_was_edited_in_the_sheet_is_pointed_out(plain):
    typo, _ = send(plain, "x,y\n0.1,950\n0.2,40\n")["rows"]
    (warning,) = send(plain, "x,y\n0.1,95\n0.2,40\n")["warnings"]
    assert f"Row 2 is added beside observation {typo['id']}" in warning


def test_a_row_without_an_id_completes_its_pending_point(plain):
    point = plain.ask_one()
    file = f"x,y\n{point['parameters']['x']:.5f},3\n"
    assert actions(send(plain, file)) + actions(send(plain, file)) == ["updated", "unchanged"]
    assert [(row["id"], row["values"]) for row in plain.observations()] == [(point["id"], {"y": 3})]


def test_a_labs_own_id_column_identifies_nothing(plain):
    point = plain.ask_one()
    send(plain, f"id,x,y\n{point['id']},0,3\n")
    assert [row["status"] for row in plain.observations()] == ["approximated", "measured"]


def test_limit_shortens_the_listing_but_not_the_import(experiment):
    reply = send(experiment, FILE, limit=1)
    assert (len(reply["rows"]), reply["counts"]["added"]) == (1, 3)


@pytest.mark.parametrize("dry_run", [False, True])
def test_an_experiment_is_not_filled_past_its_limit(experiment, monkeypatch, dry_run):
    for module in ("editing", "sheets.imports"):
        monkeypatch.setattr(f"asktell.campaign.{module}.MAX_OBSERVATIONS", 2)
    assert experiment.refused("import", FILE, params={"dry_run": dry_run}).code == "limit_reached"
    assert stored(experiment) == []


def test_a_header_alone_adds_nothing(experiment):
    assert send(experiment, CSV_HEADER)["rows"] == []
    assert len(experiment.history()) == 1
