"""Tables and worklists on their way out, and back in."""

import codecs

import pytest

from tests.sheets import coupling
from tests.sheets.coupling import HEADER, RESULTS, ROWS, actions, download, send, stored
from tests.sheets.files import FIRST_SHEET, as_rows, delimited, part, records_of, rows_of, workbook
from tests.support.lab import categorical

FORMULAS = ["=1+1", "+1", "-2 °C", "@SUM(A1)", "\t=1", "'=quoted"]
NOTES = [*FORMULAS, "<script>alert(1)</script>", 'a "b", c;\r\nd', "\x1b[1m", "_x0041_", " a & b "]


def test_a_csv_opens_in_excel(experiment):
    send(experiment, delimited([HEADER, *ROWS]))
    reply = experiment.lab.http.get(f"{experiment.path}/export")
    assert reply.headers["content-disposition"] == f'attachment; filename="{experiment.name}.csv"'
    assert reply.content.startswith(codecs.BOM_UTF8)
    header, *rows = rows_of(reply.content)
    assert header[:5] == ["asktell_id", "temp (°C)", "loading (mol%)", "ligand", "yield (%)"]
    assert [row[1:5] for row in rows] == [list(map(str, row)) for row in ROWS]


def test_a_workbook_holds_numbers_as_numbers(experiment):
    send(experiment, delimited([HEADER, *ROWS]))
    assert [row[1:5] for row in rows_of(download(experiment, format="xlsx"))[1:]] == ROWS


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_an_empty_experiment_exports_its_header(plain, kind):
    (header,) = rows_of(download(plain, format=kind))
    assert header[:3] == ["asktell_id", "x", "y"]


def test_a_european_csv_has_semicolons_and_numbers_that_read_one_way(sqlite_lab):
    source, copy = sqlite_lab.create(), sqlite_lab.create()
    send(source, "x,y\n1,1.234\n0,-2.5e-7\n")
    file = download(source, decimal="comma")
    assert [row["y"] for row in records_of(file, ";")] == ["1,2340", "-2,5e-07"]
    send(copy, file, columns="asktell_id:")
    assert stored(copy) == stored(source)


@pytest.mark.parametrize("options", [{}, {"decimal": "comma"}, {"format": "xlsx"}], ids=str)
def test_an_export_that_is_sent_back_changes_nothing(lab, options):
    experiment = coupling.create(lab, objective="yield - loading", outcomes=[{"name": "yield"}])
    measured, excluded, failed, _ = experiment.ask(4)
    experiment.post("tell", {"id": measured["id"], "values": {"yield": 1 / 3}, "std": {"yield": 2}})
    experiment.correct(experiment.tell(excluded, **{"yield": 950}), status="excluded")
    experiment.post("tell", {"id": failed["id"], "status": "failed", "note": "Clogged"})
    before = experiment.observations()
    reply = send(experiment, download(experiment, **options))
    assert actions(reply) == ["unchanged"] * 3 + ["skipped"]
    assert experiment.observations() == before


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_worklist_is_filled_in_and_sent_back_twice(lab, kind):
    experiment = coupling.create(lab)
    send(experiment, delimited([HEADER, ROWS[0]]))
    points = experiment.ask(3)
    records = records_of(download(experiment, format=kind, worklist=True))
    assert [int(record["asktell_id"]) for record in records] == [point["id"] for point in points]
    for record in records:
        # Excel saves a number as the column shows it.
        record["loading (mol%)"] = round(float(record["loading (mol%)"]), 4)
    records[0]["yield (%)"] = 55.5
    records[1]["asktell_status"] = "Failed"
    file = delimited(as_rows(records)) if kind == "csv" else workbook(Worklist=as_rows(records))

    assert actions(send(experiment, file)) == ["updated", "updated", "skipped"]
    assert actions(send(experiment, file)) == ["unchanged", "unchanged", "skipped"]
    _, *rows = experiment.observations()
    assert [row["status"] for row in rows] == ["measured", "failed", "approximated"]
    assert [row["parameters"] for row in rows] == [point["parameters"] for point in points]
    assert rows[0]["values"] == {"yield": 55.5}


def test_a_worklist_records_what_was_really_run(plain):
    point = plain.ask_one()
    send(plain, f"asktell_id,x,y\n{point['id']},0.001,7\n")
    (row,) = plain.observations()
    assert (row["parameters"], row["suggested"]) == ({"x": 0.001}, point["parameters"])


def test_a_worklist_has_the_rows_that_lack_one_of_their_outcomes(sqlite_lab):
    experiment = sqlite_lab.create(outcomes=[{"name": "y", "goal": "maximize"}, {"name": "ee"}])
    send(experiment, "x,y,ee\n0.1,1,90\n0.2,2,\n0.3,failed,\n")
    assert [row["x"] for row in records_of(download(experiment, worklist=True))] == ["0.2"]
    assert [row["x"] for row in records_of(download(experiment, status="failed"))] == ["0.3"]


def test_another_value_for_a_measured_row_refuses_the_whole_file(lab):
    experiment = lab.create()
    pending, told = (point["id"] for point in experiment.ask(2))
    experiment.tell({"id": told}, y=5)
    refusal = experiment.refused("import", f"asktell_id,y\n{pending},1\n{told},6\n")
    assert (refusal.code, refusal.pointer) == ("already_measured", "/rows/3/B")
    assert experiment.observations()[0]["status"] == "approximated"


def test_the_ids_of_another_experiment_are_refused_unless_ignored(sqlite_lab):
    source, copy = coupling.create(sqlite_lab), coupling.create(sqlite_lab)
    send(source, delimited([HEADER, *ROWS]))
    refusal = copy.refused("import", download(source))
    assert (refusal.status, refusal.pointer) == (404, "/rows/2/A")
    send(copy, download(source), columns='{"asktell_id": ""}')
    assert stored(copy) == RESULTS


@pytest.fixture
def annotated(plain):
    results = [{"parameters": {"x": 1}, "values": {"y": -1}, "note": note} for note in NOTES]
    plain.post("tell", {"observations": results})
    return plain


def test_no_text_in_a_csv_is_a_formula(annotated):
    records = records_of(download(annotated))
    assert [row["asktell_note"] for row in records] == [
        f"'{note}" if note in FORMULAS else note for note in NOTES
    ]
    assert {row["y"] for row in records} == {"-1"}


def test_no_text_in_a_workbook_is_a_formula(annotated):
    file = download(annotated, format="xlsx")
    assert [row["asktell_note"] for row in records_of(file)] == NOTES
    assert b"<f" not in part(file, FIRST_SHEET)


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_notes_are_unchanged_by_a_round_trip(annotated, sqlite_lab, kind):
    file, copy = download(annotated, format=kind), sqlite_lab.create()
    assert set(actions(send(annotated, file))) == {"unchanged"}
    send(copy, file, columns="asktell_id:")
    assert [row["note"] for row in copy.observations()] == NOTES


def test_a_category_like_a_formula_is_text_and_comes_back(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[categorical("light", "+UV", "-UV")])
    experiment.ask(2)
    file = download(experiment, worklist=True)
    records = [record | {"y": 1} for record in records_of(file)]
    assert {record["light"] for record in records} == {"'+UV", "'-UV"}
    assert send(experiment, delimited(as_rows(records)))["warnings"] == []
    assert {row["light"] for row in stored(experiment)} == {"+UV", "-UV"}
