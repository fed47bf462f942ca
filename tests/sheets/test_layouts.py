"""However a table is saved or laid out, it gives the rows of the clean file."""

import io
import unicodedata

import pytest

from tests.sheets import coupling
from tests.sheets.coupling import CSV_HEADER, HEADER, RESULTS, ROWS, actions, send, stored
from tests.sheets.files import delimited, workbook, writing

TABLE = [["Temp (°C)", *HEADER[1:]], *ROWS]
TEXT = delimited(TABLE).decode()
COMMAS = [[str(cell).replace(".", ",") for cell in row] for row in TABLE]

TEXT_FILES = {
    "clean": TEXT,
    "semicolons": delimited(TABLE, ";"),
    "tabs": delimited(TABLE, "\t"),
    "bars": delimited(TABLE, "|"),
    "decimal commas": delimited(COMMAS, ";"),
    "quoted decimal commas": delimited(COMMAS, ","),
    "byte-order mark": delimited(TABLE, encoding="utf-8-sig"),
    "UTF-16": delimited(TABLE, "\t", "utf-16"),
    "UTF-16, big-endian": f"\ufeff{TEXT}".encode("utf-16-be"),
    "cp1252": delimited(COMMAS, ";", "cp1252"),
    "separate accents": unicodedata.normalize("NFD", TEXT),
    "old Mac line ends": TEXT.replace("\r\n", "\r"),
    "no last line end": TEXT.strip(),
    "separator line": b"sep=;\r\n" + delimited(TABLE, ";"),
    "padded": TEXT.replace(",", ", ").replace("XPhos", '"XPhos"'),
    "trailing separators": delimited([[*row, ""] for row in TABLE] + [[""] * 5] * 3, ";"),
}
LAYOUTS = {
    "clean": TABLE,
    "title rows": [["Coupling screen, week 3"], ["Operator", "AB"], [], *TABLE],
    "two header rows": [["Conditions", "", "", "Results"], *TABLE],
    "units row": [HEADER, ["°C", "mol%", "", "%"], *ROWS],
    "units row with dashes": [HEADER, ["-", "-", "-", "%"], *ROWS],
    "ranges under the header": [
        ["", *HEADER],
        ["units", "°C", "mol%"],
        ["start", 30, 0.1],
        ["stop", 110, 10],
        [],
        *(["", *row] for row in ROWS),
    ],
    "extra columns": [
        ["id", "Expected yield", "Yield (predicted)", "", *HEADER],
        *(["rerun of 3", 5, "#DIV/0!", "", *row] for row in ROWS),
    ],
    "other order": [row[::-1] for row in TABLE],
    "away from the corner": [[], [], *(["", "", *row] for row in TABLE)],
    "blank rows and a repeated header": [*TABLE[:2], [], TABLE[0], *TABLE[2:]],
    "summary and footnote": [*TABLE, ["Mean", "", "", 36.5], ["* by HPLC"]],
    "labels": [[" BATH  TEMPERATURE ", "Loading [mol %]", "Ligand", "Yield /%"], *ROWS],
    "units as suffixes": [["temp_C", "Loading in mol%", "LIGAND", "yield%"], *ROWS],
    "units in cells": [HEADER, *([f"{t} °C", x, name, f"{y}%"] for t, x, name, y in ROWS)],
    "numbers as text": [[str(cell) for cell in row] for row in TABLE],
    "loose categories": [HEADER, *([t, x, f" {name.upper()} ", y] for t, x, name, y in ROWS)],
    "full-width letters": [HEADER, [92.5, 1.8, "ＸＰｈｏｓ", "６８.４"], *ROWS[1:]],
}


@pytest.mark.parametrize("name", TEXT_FILES)
def test_a_text_file_may_be_saved_in_any_usual_way(experiment, name):
    assert send(experiment, TEXT_FILES[name])["warnings"] == []
    assert stored(experiment) == RESULTS


@pytest.mark.parametrize("save", [delimited, lambda rows: workbook(Data=rows)], ids=["csv", "xlsx"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_the_table_is_found_in_any_usual_layout(experiment, name, save):
    assert send(experiment, save(LAYOUTS[name]))["warnings"] == []
    assert stored(experiment) == RESULTS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("note", ["Müller’s", "Осадок", "并假碑长", "5 µm ✅"])
def test_a_note_keeps_its_letters(experiment, note, encoding):
    send(experiment, delimited([[*HEADER, "Comment"], [*ROWS[0], note]], encoding=encoding))
    assert experiment.observations()[0]["note"] == note


def test_another_encoding_can_be_named(experiment):
    file = delimited([[*HEADER, "Note"], [*ROWS[0], "Осадок"]], encoding="cp1251")
    send(experiment, file, encoding="windows-1251")
    assert experiment.observations()[0]["note"] == "Осадок"


def test_rows_that_are_not_data_are_listed(experiment):
    reply = send(experiment, delimited(LAYOUTS["summary and footnote"]))
    assert actions(reply) == ["added"] * 3 + ["skipped"] * 2
    assert reply["rows"][3]["detail"] == "is a summary, 'Mean'"


def test_a_first_row_of_words_is_not_taken_for_units(sqlite_lab):
    electrodes = {"name": "electrode", "type": "categorical", "values": ["RVC/G", "G/G"]}
    experiment = sqlite_lab.create(parameters=[electrodes])
    send(experiment, "electrode,y\nRVC/G,failed\nG/G,3\n")
    assert [row["status"] for row in experiment.observations()] == ["failed", "measured"]


def test_a_merged_cell_holds_for_each_of_its_rows(experiment):
    file = io.BytesIO()
    with writing(file, Data=[HEADER, ROWS[0], [60, 0.5, None, 41]]) as book:
        book.worksheets()[0].merge_range("C2:C3", "XPhos")
    send(experiment, file.getvalue())
    assert [row["ligand"] for row in stored(experiment)] == ["XPhos", "XPhos"]


def test_the_one_visible_sheet_that_fits_is_chosen(experiment):
    file = io.BytesIO()
    with writing(file, About=[["Notes"], ["None yet"]], Old=TABLE[:2], Runs=TABLE) as book:
        book.get_worksheet_by_name("Old").hide()
    reply = send(experiment, file.getvalue())
    assert (reply["sheet"], reply["sheets"]) == ("Runs", ["About", "Old", "Runs"])
    assert stored(experiment) == RESULTS


@pytest.mark.parametrize("sheet", ["April", " april", "2"])
def test_of_several_sheets_that_fit_one_must_be_named(sqlite_lab, sheet):
    experiment = coupling.create(sqlite_lab)
    file = workbook(March=TABLE[:2], April=TABLE)
    assert "'March', 'April' all fit" in experiment.refused("import", file).detail
    assert "'March', 'April'" in experiment.refused("import", file, params={"sheet": "May"}).detail
    send(experiment, file, sheet=sheet)
    assert stored(experiment) == RESULTS


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"", "The body is empty"),
        (b"1,2\n3,4\n", "no header"),
        (b'--x\r\nContent-Disposition: form-data; name="file"\r\n\r\n', "--data-binary"),
        (b"\xd0\xcf\x11\xe0" + bytes(20), "old .xls file"),
        (workbook(Data=TABLE)[:-200], "damaged"),
        (b"\x81\x8d\xff", "name its 'encoding'"),
        (f"{CSV_HEADER}60,1,XPhos\0,5", "Line 2 holds a NUL"),
        (f'{CSV_HEADER}60,1,"XPhos,5\n61,1,SPhos,6', "Row 2 has a stray or unclosed quotation"),
        (f"{CSV_HEADER}60,1,5,XPhos,5", "Row 2, column E: the row has 5 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "file",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(experiment, file, cause):
    refusal = experiment.refused("import", file)
    assert refusal.status == 422
    assert cause in refusal.detail
